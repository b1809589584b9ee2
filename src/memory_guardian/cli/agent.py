"""The protocol of `guardian hook agent`: the JSON of Claude Code's hooks, which OpenClaw's
plugin speaks too.
"""

import gc
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from memory_guardian.api.agent_events import Session, record_read, write_appends
from memory_guardian.guard.gate import Gate
from memory_guardian.guard.write import Write
from memory_guardian.render import agent as say
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place

_Json = Mapping[str, Any]


def answer(payload: _Json, folder: str, file: str, gate: Gate) -> _Json:
    """The answer to one event, which is empty where there is nothing to say. `file` is the tool's, if any."""
    gc.disable()  # the process is over in a moment
    event, place = payload["hook_event_name"], Place(Path(folder), current_date(), Path(folder).resolve())
    if payload.get("tool_name") == "Read":
        if event == "PostToolUse":
            record_read(place, file)
        return {}
    session = Session(place, gate, file)
    if event == "PreToolUse":
        said = _before_a_call(session, payload)
    elif event in ("SessionStart", "Heartbeat") and payload.get("source") not in ("compact", "resume"):
        said = {"additionalContext": say.damage(session.standing_damage())}
    else:
        response = payload.get("tool_response")
        if isinstance(response, dict) and isinstance(original := response.get("originalFile"), str):
            session.remember_original(original)
        said = {"additionalContext": say.damage(session.news("after the agent's tools"))}
    text, which = said.get("additionalContext"), [payload.get(key) for key in ("session_id", "tool_use_id")]
    is_echo = text and which[0] and session.is_echo(f"{event} {which} {text}")
    return {
        key: value for key, value in said.items() if value and not (is_echo and key == "additionalContext")
    }


def _before_a_call(session: Session, payload: _Json) -> _Json:
    call = payload["tool_input"]
    news = say.damage(session.news("before the agent's tools"))
    verdict = session.judge(partial(_write_of, payload))
    if verdict.both_texts is not None:
        told = "\n".join(filter(None, (say.both_kept(verdict.findings), news)))
        return {"updatedInput": {**call, "content": verdict.both_texts}, "additionalContext": told}
    if verdict.findings:
        reason = "\n".join(filter(None, (say.refusal(verdict.findings), news)))
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"additionalContext": news}


def _write_of(payload: _Json, path: str, old: str) -> Write | None:
    """What the tool call would leave in a file that has this text, or None if that cannot be told."""
    call, is_whole = payload["tool_input"], payload["tool_name"] == "Write"
    session, call_id = (str(payload.get(key) or "") for key in ("session_id", "tool_use_id"))
    if is_whole and write_appends(session):
        return Write(path, f"{old}\n{call['content']}", False, session, call_id)
    text = call["content"] if is_whole else _edited(old, call)
    return None if text is None else Write(path, text, is_whole, session, call_id)


def _edited(text: str, call: _Json) -> str | None:
    """The text after an edit, or None where the host may match more loosely. It is then judged afterwards."""
    for edit in call.get("edits") or [call]:
        old, new = edit.get("old_string"), edit.get("new_string")
        if not isinstance(old, str) or not isinstance(new, str) or old not in text:
            return None
        text = text.replace(old, new, -1 if edit.get("replace_all") and old else 1)
    return text
