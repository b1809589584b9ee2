"""The first step of `guardian hook agent`. It runs on every tool call, so it imports next to nothing."""

import json
import os
import sys

from memory_guardian import INSIDE_A_REVIEWER, MOST_PIPED_BYTES
from memory_guardian.guard.gate import Gate

_WRITES = ("Write", "Edit", "MultiEdit")


def run_agent_hook() -> None:
    """Whatever comes on stdin and whatever goes wrong, the agent goes on."""
    if os.environ.get(INSIDE_A_REVIEWER):
        return
    try:
        data = sys.stdin.buffer.read(MOST_PIPED_BYTES + 1)
        if len(data) > MOST_PIPED_BYTES:
            print(
                f"guardian: the hook did nothing (over {MOST_PIPED_BYTES:,} bytes of input)", file=sys.stderr
            )
            return
        payload = json.loads(data)
        event, tool = payload["hook_event_name"], payload.get("tool_name")
        folder = os.path.abspath(payload.get("cwd") or ".")
        gate = Gate(folder)
        gate.leave_traces()
        named = payload["tool_input"].get("file_path") if tool in (*_WRITES, "Read") else None
        file = os.path.abspath(os.path.join(folder, os.path.expanduser(named))) if named else ""
        if file and not gate.may_be_memory(file):
            return
        is_about_changes = event in ("PostToolBatch", "PostToolUse") or (event == "PreToolUse" and not file)
        if is_about_changes and tool != "Read" and gate.is_unchanged and (not file or gate.knows(file)):
            return
        from memory_guardian.cli.agent import answer

        if said := answer(payload, folder, file, gate):
            print(json.dumps({"hookSpecificOutput": {"hookEventName": event, **said}}))
    except Exception as error:
        if os.environ.get("GUARDIAN_DEBUG") == "agent":
            raise
        print(f"guardian: the hook did nothing ({type(error).__name__})", file=sys.stderr)
