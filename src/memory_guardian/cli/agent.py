"""The protocol of `guardian hook agent`: the JSON of Claude Code's hooks, into which other hosts' is put."""

import gc
from pathlib import Path

from memory_guardian.api.agent_events import Session, record_read, write_appends
from memory_guardian.cli.agent_calls import files_of, texts_after
from memory_guardian.guard.gate import Gate
from memory_guardian.guard.write import Write, WriteVerdict
from memory_guardian.hosts.dialect import Dialect, Json
from memory_guardian.render import agent as say
from memory_guardian.workspace.clock import current_date
from memory_guardian.workspace.discovery import Place


def answer(payload: Json, folder: str, gate: Gate, host: str, dialect: Dialect) -> Json:
    """Return the answer to one event, which is empty where there is nothing to say."""
    gc.disable()  # the process is over in a moment
    event, place = payload["hook_event_name"], Place(Path(folder), current_date(), Path(folder).resolve())
    files = [file for file in files_of(payload, folder) if gate.may_be_memory(file)]
    if payload.get("tool_name") == "Read":
        if event == "PostToolUse" and files:
            record_read(place, files[0])
        return {}
    session = Session(place, gate, files, host)
    if event == "PreToolUse":
        said = _before_a_call(session, payload, folder, dialect)
    elif event in ("SessionStart", "Heartbeat") and payload.get("source") not in ("compact", "resume"):
        messages = (say.damage(session.standing_damage()), say.reminder(session.overdue_upkeep()))
        said = {"additionalContext": "\n".join(filter(None, messages))}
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


def _before_a_call(session: Session, payload: Json, folder: str, dialect: Dialect) -> Json:
    if dialect.can_only_refuse:
        session.snapshot("around the agent's tools")
        news = ""
    else:
        news = say.damage(session.news("before the agent's tools"))
    verdict = _verdict(session, payload, folder, dialect)
    if verdict.both_texts is not None:
        told = "\n".join(filter(None, (say.both_kept(verdict.findings), news)))
        altered = {**payload["tool_input"], "content": verdict.both_texts}
        return {"updatedInput": altered, "additionalContext": told}
    if verdict.findings:
        reason = "\n".join(filter(None, (say.refusal(verdict.findings), news)))
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"additionalContext": news}


def _verdict(session: Session, payload: Json, folder: str, dialect: Dialect) -> WriteVerdict:
    session_id, call_id = (str(payload.get(key) or "") for key in ("session_id", "tool_use_id"))
    is_whole = payload["tool_name"] == "Write"
    appends = is_whole and write_appends(session_id)
    texts = texts_after(payload, folder, session.text_of, appends=appends)
    can_be_altered = is_whole and not appends and not dialect.can_only_refuse
    return session.judge(Write(texts, can_be_altered, session_id, call_id))
