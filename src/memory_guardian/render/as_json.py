"""Print any report as JSON, with its fields as the keys."""

import json
import re
from dataclasses import fields, is_dataclass
from datetime import date
from pathlib import PurePath

from memory_guardian.render import terminal
from memory_guardian.text.secrets import without_tokens

SCHEMA = 1


def show_json(value: object, **more: object) -> None:
    """Print a value as a document of the current schema, with `more` keys added."""
    write_json({"schema": SCHEMA, **(value if isinstance(value, dict) else _fields(value)), **more})


def write_json(document: object) -> None:
    """Print JSON with terminal control characters escaped and secret tokens masked, even in file names."""
    text = json.dumps(document, indent=2, ensure_ascii=not terminal.has_unicode(), default=_plain)
    terminal.write(
        re.sub("[\x7f-\x9f\u2028-\u202e\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", without_tokens(text))
        + "\n"
    )


def _fields(value: object) -> dict[str, object]:
    assert is_dataclass(value)
    return {
        field.name: getattr(value, field.name)
        for field in fields(value)
        if not field.metadata.get("internal")
    }


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    return str(value) if isinstance(value, PurePath) else _fields(value)
