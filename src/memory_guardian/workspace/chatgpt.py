"""Find and read a ChatGPT export's conversations.json."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from memory_guardian.errors import GuardianError
from memory_guardian.memory.memory import Memory
from memory_guardian.workspace import disk
from memory_guardian.workspace.workspace import Workspace

_NAME = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$")
_CITATION = re.compile("\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue206]|【\\d+(?::\\d+)?†[^】]{0,200}】")


@dataclass(frozen=True)
class Message:
    title: str
    day: date | None
    text: str
    #: Where its conversation starts in the file.
    line: int


def exports(workspace: Workspace, memory: Memory) -> list[str]:
    """Return the paths of the exports anywhere in memory, at the workspace root, or one folder below it."""
    ls = disk.listing(workspace.root)
    near = (folder + name for folder in ("", *(f for f in ls("") if f.endswith("/"))) for name in ls(folder))
    return sorted(
        path
        for path in {*memory.tree.files, *near}
        if _NAME.search(path) and (workspace.root / path).is_file()
    )


def messages(path: Path) -> Iterator[Message]:
    """Yield an export's messages. Conversations are decoded one at a time, to limit RAM use."""
    text = disk.read_bytes(path).decode("utf-8-sig", "replace")
    decoder, line, counted = json.JSONDecoder(), 1, 0
    start = re.compile(r"[\s,\[]*+(?=\{)")
    position = 0
    while found := start.match(text, position):
        line += text.count("\n", counted, found.end())
        counted = found.end()
        try:
            conversation, position = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError):
            raise GuardianError(
                f"{path}:{line} is not valid JSON.", "Export it again, or move it away."
            ) from None
        nodes = conversation.get("mapping")
        for node in nodes.values() if isinstance(nodes, dict) else ():
            with suppress(KeyError, TypeError, AttributeError):
                message = node["message"]
                said = _CITATION.sub("", "\n".join(map(_text_of, message["content"]["parts"]))).strip()
                if said and message.get("author", {}).get("role") not in ("system", "tool"):
                    when = _day(message.get("create_time") or conversation.get("create_time"))
                    yield Message(_sound(str(conversation.get("title") or "")), when, _sound(said), line)


def _text_of(part: object) -> str:
    """Return the text of one part of a message. For speech, that is its transcription."""
    is_speech = isinstance(part, dict) and part.get("content_type") == "audio_transcription"
    text = part.get("text") if isinstance(part, dict) and is_speech else part
    return text if isinstance(text, str) else ""


def _sound(text: str) -> str:
    """Replace lone surrogates, which JSON allows but UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()


def _day(timestamp: Any) -> date | None:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(timestamp, UTC).date()
    return None
