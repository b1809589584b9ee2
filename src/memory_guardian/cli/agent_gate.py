"""The first step of `guardian hook agent`. It runs on every tool call, so it imports next to nothing."""

from __future__ import annotations

import json
import os
import sys

from memory_guardian import INSIDE_A_REVIEWER, MOST_PIPED_BYTES
from memory_guardian.guard.gate import Gate

TYPE_CHECKING = False  # importing `typing` would slow every call
if TYPE_CHECKING:
    from memory_guardian.hosts.dialect import Json

_FILE_TOOLS = ("Write", "Edit", "MultiEdit", "Read")


def run_agent_hook(host: str = "") -> None:
    """Answer the event on stdin, which is in this host's form. Whatever goes wrong, the agent goes on."""
    if os.environ.get(INSIDE_A_REVIEWER):
        return
    try:
        data = sys.stdin.buffer.read(MOST_PIPED_BYTES + 1)
        if len(data) > MOST_PIPED_BYTES:
            print(
                f"guardian: the hook did nothing (over {MOST_PIPED_BYTES:,} bytes of input)", file=sys.stderr
            )
        elif reply := _reply_to(json.loads(data), host):
            print(json.dumps(reply))
    except Exception as error:
        if os.environ.get("GUARDIAN_DEBUG") == "agent":
            raise
        print(f"guardian: the hook did nothing ({type(error).__name__})", file=sys.stderr)


def full_path(folder: str, path: str) -> str:
    """Return the file that an agent which works in this folder means by a path."""
    return os.path.abspath(os.path.join(folder, os.path.expanduser(path)))


def file_of_call(payload: Json, folder: str) -> str:
    """Return the full path of the file that the event's tool reads or writes, or the empty string."""
    named = payload["tool_input"].get("file_path") if payload.get("tool_name") in _FILE_TOOLS else None
    return full_path(folder, named) if named else ""


def _reply_to(sent: Json, host: str) -> Json:
    folder = os.path.abspath(sent.get("cwd") or ".")
    gate = Gate(folder, host)
    gate.leave_traces()
    if _needs_no_look(sent, folder, gate, is_translated=not host):
        return {}
    from memory_guardian.hosts import dialect_of

    dialect = dialect_of(host)
    payload = dialect.event(sent)
    if host and _needs_no_look(payload, folder, gate, is_translated=True):
        return {}
    from memory_guardian.cli.agent import answer

    said = answer(payload, folder, gate, host, dialect)
    return dialect.reply(sent["hook_event_name"], said) if said else {}


def _needs_no_look(payload: Json, folder: str, gate: Gate, *, is_translated: bool) -> bool:
    """Whether the event cannot concern memory. In a host's own form, that is known only of a command."""
    command = (payload.get("tool_input") or {}).get("command")
    event, tool = payload["hook_event_name"], payload.get("tool_name")
    if isinstance(command, str):
        is_patch_of_a_note = tool == "apply_patch" and event == "PreToolUse" and ".md" in command.lower()
        return not is_patch_of_a_note and gate.is_unchanged
    if not is_translated:
        return False
    file = file_of_call(payload, folder)
    if file and not gate.may_be_memory(file):
        return True
    is_about_changes = event in ("PostToolBatch", "PostToolUse") or (event == "PreToolUse" and not file)
    return is_about_changes and tool != "Read" and gate.is_unchanged and (not file or gate.knows(file))
