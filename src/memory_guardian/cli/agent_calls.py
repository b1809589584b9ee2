"""Work out which files an agent's tool call names, and what it would leave in them."""

from collections.abc import Callable

from memory_guardian.cli.agent_gate import file_of_call, full_path
from memory_guardian.hosts.dialect import Json
from memory_guardian.text.patches import FilePatch, MismatchError, parse_patch

#: Given a file's full path: its text, or None if it is not memory.
_Reader = Callable[[str], str | None]


def files_of(payload: Json, folder: str) -> list[str]:
    """Return the full path of each file that the call names."""
    named = (full_path(folder, path) for one in _patches(payload) for path in (one.path, one.target))
    return list(dict.fromkeys(filter(None, (file_of_call(payload, folder), *named))))


def texts_after(payload: Json, folder: str, read: _Reader, *, appends: bool) -> dict[str, str | None]:
    """Return the text that the call would leave in each file of memory, or None for one that it deletes.

    It is empty where an edit does not match. The host may match more loosely, so that is judged afterwards.
    """
    file, call = file_of_call(payload, folder), payload["tool_input"]
    try:
        if not file or (old := read(file)) is None:
            return _patched(_patches(payload), folder, read)
        if payload["tool_name"] == "Write":
            return {file: f"{old}\n{call['content']}" if appends else call["content"]}
        return {file: _edited(old, call)}
    except MismatchError:
        return {}


def _patches(payload: Json) -> list[FilePatch]:
    return parse_patch(payload["tool_input"]["command"]) if payload.get("tool_name") == "apply_patch" else []


def _patched(patches: list[FilePatch], folder: str, read: _Reader) -> dict[str, str | None]:
    texts: dict[str, str | None] = {}
    for patch in patches:
        source, target = full_path(folder, patch.path), full_path(folder, patch.target)
        if (old := read(source)) is not None:
            new = patch.applied_to(texts.get(source, old) or "")
            texts |= {source: None} | {target: new}
    return texts


def _edited(text: str, call: Json) -> str:
    for edit in call.get("edits") or [call]:
        old, new = edit.get("old_string"), edit.get("new_string")
        if not isinstance(old, str) or not isinstance(new, str) or old not in text:
            raise MismatchError
        text = text.replace(old, new, -1 if edit.get("replace_all") and old else 1)
    return text
