"""Edit a host's settings file, and keep the owner's comments and formatting.

The TOML, YAML and JSON5 libraries are slow to import, so each is imported where it is used.
"""

import io
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from pathlib import Path
from typing import Any

from memory_guardian.errors import GuardianError

Settings = dict[str, Any]


class Syntax(Enum):
    JSON = auto()
    #: Also for JSON with comments.
    JSON5 = auto()
    TOML = auto()
    YAML = auto()


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    syntax: Syntax = Syntax.JSON


def settings_in(file: SettingsFile) -> Settings:
    """Return the file's settings, or none if it is missing or does not parse."""
    try:
        settings = _parse(file.syntax, file.path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def edited(file: SettingsFile, data: bytes | None, change: Callable[[Settings], Settings]) -> bytes | None:
    """Return the file's bytes with `change` applied to its settings. None stands for no file.

    A file is dropped when the change leaves neither a setting nor a comment in it.
    """
    try:
        raw = (data or b"").decode()
        mark, newline = "\ufeff" * raw.startswith("\ufeff"), "\r\n" if "\r\n" in raw else "\n"
        text = raw.removeprefix(mark).replace(newline, "\n")
        old = _parse(file.syntax, text)
        new = change(old)
        if new == old:
            return data
        text = next(one for one in _rewrites(file.syntax, text, new) if _holds(file.syntax, one, new))
    except (ValueError, AttributeError, TypeError, KeyError, RecursionError, StopIteration) as error:
        # A parser's message may quote the file, which may hold a credential, so only the line is given.
        line = re.findall(r"(?:line |<string>:)(\d+)", str(error))
        cause = f"line {line[0]} is not valid {file.syntax.name}" if line else "its structure is unexpected"
        raise GuardianError(f"{file.path} cannot be edited: {cause}.", "Fix that, then retry.") from None
    if not text.strip("{} \n"):
        return None
    return (mark + text.replace("\n", newline)).encode(errors="backslashreplace")


def _parse(syntax: Syntax, text: str) -> Any:
    if not text.strip():
        return {}
    if syntax is Syntax.TOML:
        import tomllib

        return tomllib.loads(text)
    if syntax is Syntax.YAML:
        from ruamel.yaml import YAML
        from ruamel.yaml.error import YAMLError

        try:
            return YAML(typ="safe", pure=True).load(text) or {}
        except YAMLError as error:
            raise ValueError(str(error)) from None
    try:
        return json.loads(text)
    except ValueError:
        if syntax is Syntax.JSON:
            raise
    import json5

    return json5.loads(text)


def _holds(syntax: Syntax, text: str, settings: Settings) -> bool:
    try:
        return bool(_parse(syntax, text) == settings)
    except ValueError:
        return False


def _rewrites(syntax: Syntax, text: str, new: Settings) -> list[str]:
    """Return texts that should parse as `new`, the closest to `text` first."""
    if syntax in (Syntax.JSON, Syntax.JSON5):
        from memory_guardian.hosts.json_text import rewritten

        return [rewritten(text if text.strip() else "{}\n", new, lambda part: _parse(syntax, part))]
    unchanged, changed = (_toml_dumps if syntax is Syntax.TOML else _yaml_dumps)(text, new)
    return [_patched(text, unchanged, changed), _patched(unchanged, unchanged, changed), changed]


def _toml_dumps(text: str, new: Settings) -> tuple[str, str]:
    """Return the text as the library writes it, before and after the change."""
    import tomlkit

    document = tomlkit.parse(text)
    _update(document, _parse(Syntax.TOML, text), new)
    return text, tomlkit.dumps(document)


def _yaml_dumps(text: str, new: Settings) -> tuple[str, str]:
    """Return the text as the library writes it, before and after the change."""
    from ruamel.yaml import YAML

    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 100_000
    nested = re.search(r"(?m)^\w.*:\n( +)\w", text)
    listed = re.search(r"(?m)^( *)\w.*:\n\1( *)- ", text)
    offset = len(listed[2]) if listed else 2
    yaml.indent(mapping=len(nested[1]) if nested else 2, sequence=offset + 2, offset=offset)

    def dumped(document: Any) -> str:
        output = io.StringIO()
        yaml.dump(document, output)
        return output.getvalue() if document else ""

    document = yaml.load(text)
    if document is None:
        return text, (text.removesuffix("\n") + "\n" if text else "") + dumped(new)
    unchanged = dumped(document)
    _update(document, _parse(Syntax.YAML, text), new)
    return unchanged, dumped(document)


def _update(document: Any, old: Any, new: Any) -> None:
    """Change a library's mapping or list from the plain value `old` to `new`, in place."""
    if isinstance(new, list):
        for index in reversed(range(len(old))):
            if old[index] not in new:
                del document[index]
        for index, item in enumerate(new):
            if item not in old:
                document.insert(index, item)
        return
    for key in old.keys() - new.keys():
        del document[key]
    for key, value in new.items():
        if old.get(key) and isinstance(value, dict | list) and type(old[key]) is type(value):
            _update(document[key], old[key], value)
        elif key not in old or old[key] != value:
            document[key] = value


def _patched(original: str, unchanged: str, changed: str) -> str:
    """Apply the difference between two dumps to the original's lines, and keep every comment line.

    The libraries respell some values, and drop the comments that follow a removed entry.
    """
    own, before, after = (text.splitlines() for text in (original, unchanged, changed))
    if len(own) != len(before):
        own = before
    lines = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
        if kind == "equal":
            lines += own[start:end]
        else:
            lines += after[new_start:new_end]
            lines += [line for line in own[start:end] if line.lstrip().startswith("#") and line not in after]
    return "\n".join(lines).rstrip("\n") + "\n"
