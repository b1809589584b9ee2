"""The first step of `guardian hook agent`. It runs after every tool call, so it imports next to nothing."""

import json
import os
import sys

_MEMORY_FOLDERS = frozenset(
    {"memory", "memories", "memory-bank", "sessions", "permanent", "agent-memory", "agent-memory-local"}
)


def run_agent_hook() -> None:
    """Whatever comes on stdin and whatever goes wrong, the agent goes on."""
    try:
        payload = json.loads(sys.stdin.buffer.read())
        event, cwd = payload["hook_event_name"], payload.get("cwd") or "."
        if event == "SessionStart":
            from memory_guardian.cli.agent import on_session_start

            on_session_start(cwd)
        elif event == "PostToolUse":
            path = os.path.abspath(os.path.join(cwd, payload["tool_input"]["file_path"]))
            if may_be_a_note(path):
                from memory_guardian.cli.agent import after_tool

                after_tool(payload["tool_name"], path)
    except Exception as error:
        print(
            f"guardian: the hook did nothing ({type(error).__name__})", file=sys.stderr
        )  # only the debug log sees this


def may_be_a_note(path: str) -> bool:
    """False only where the full search for a workspace would surely find that this is not memory."""
    if not path.lower().endswith(".md"):
        return False
    if os.path.basename(path).lower() == "memory.md" or not _MEMORY_FOLDERS.isdisjoint(path.split(os.sep)):
        return True
    folder = path
    while folder != (folder := os.path.dirname(folder)):
        if (
            _has(folder, ".obsidian")
            or (_has(folder, "MEMORY.md") and not _has(folder, "memory"))
            or _names_paths(folder)
        ):
            return True
        if _has(folder, ".git"):
            break
    return False


def _has(folder: str, name: str) -> bool:
    return os.path.exists(os.path.join(folder, name))


def _names_paths(folder: str) -> bool:
    if not _has(folder, ".guardian.yaml"):
        return False
    with open(os.path.join(folder, ".guardian.yaml"), "rb") as config:
        return any(line.startswith((b"layout", b"paths")) for line in config)
