"""The first step of `guardian hook agent`. It runs after every tool call, so it imports next to nothing."""

import json
import os
import sys


def run_agent_hook() -> None:
    """Whatever comes on stdin and whatever goes wrong, the agent goes on."""
    try:
        payload = json.loads(sys.stdin.buffer.read())
        event, cwd = payload["hook_event_name"], payload.get("cwd") or "."
        path = os.path.abspath(os.path.join(cwd, payload.get("tool_input", {}).get("file_path", "")))
        if event == "PostToolUse" and not path.lower().endswith(".md"):
            return
        from pathlib import Path

        from memory_guardian.guard import write
        from memory_guardian.workspace.clock import current_date
        from memory_guardian.workspace.discovery import Place

        place = Place(Path(cwd), current_date(), Path(cwd).resolve())
        said = (
            write.on_session_start(place)
            if event == "SessionStart"
            else write.after_tool(place, payload["tool_name"], path)
        )
        if said:
            print(json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": said}}))
    except Exception as error:
        print(f"guardian: the hook did nothing ({type(error).__name__})", file=sys.stderr)
