"""Read .guardian.yaml into typed settings. An error names its line, and the nearest key that exists."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from itertools import pairwise
from typing import Any

from memory_guardian.errors import GuardianError
from memory_guardian.memory.settings import Config
from memory_guardian.text.paths import inner_path, is_markdown
from memory_guardian.text.safe_yaml import Node, YamlError, load
from memory_guardian.text.wording import nearest

CONFIG_FILE = ".guardian.yaml"
_LEVELS = {name: name for name in ("off", "note", "warning", "error")} | {"false": "off", "warn": "warning"}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WHOLE_NUMBER = r"\d{1,12}|\d{1,3}(?:[,_]\d{3}){1,3}"
_ANY_NUMBER = r"\d{0,12}\.?\d{1,12}"
_UNSET = ("", "~", "null")


@dataclass(frozen=True)
class Key:
    """The definition of one config key. The type of its default is the type of the setting."""

    default: object
    meaning: str = ""
    must_be: str = ""


def keys_of(section: Any, prefix: str = "") -> dict[str, Key]:
    """The settings in `Config()`, or in one section of it, by dotted name."""
    found: dict[str, Key] = {}
    for field in fields(section):
        value = getattr(section, field.name)
        if is_dataclass(value):
            found |= keys_of(value, f"{field.name}.")
        elif field.metadata:
            found[prefix + field.name] = Key(value, **field.metadata)
    return found


def parse_config(data: bytes, source: str, layouts: Collection[str], rules: Collection[str]) -> Config:
    """Parse a config file. `layouts` and `rules` are the valid layout names and rule ids."""
    if all(line.strip()[:1] in b"#" for line in data.splitlines()):
        return Config()  # only comments, so avoid importing YAML
    keys = keys_of(Config())
    keys |= {f"rules.{rule}": Key("", must_be="level") for rule in rules}
    keys |= {f"ignore.{rule}": Key(()) for rule in rules}
    try:
        nodes = dict(_flattened(load(data, unique_keys=True), keys))
        config = _built({name: _value(name, keys[name], node, layouts) for name, node in nodes.items()})
        _require_rising_zones(config, nodes)
    except YamlError as error:
        raise GuardianError(f"{source}:{error.line}: {error}.", "Fix that line, or remove it.") from None
    return config


def _flattened(node: Node | None, keys: Mapping[str, Key], prefix: str = "") -> Iterator[tuple[str, Node]]:
    """Each value that is set, by its dotted name."""
    if node is None or node.value == "":
        return
    if not isinstance(node.value, dict):
        example = next(key for key in keys if key.startswith(prefix) and "." in key).removeprefix(prefix)
        raise YamlError(f"expected lines of 'key: value' here, such as '{example}: ...'", node.line)
    sections = {key.partition(".")[0] for key in keys if "." in key}
    for written, child in node.value.items():
        name = prefix + written.strip().lower()
        if name in sections:
            yield from _flattened(child, keys, name + ".")
        elif name not in keys:
            raise YamlError(
                f"unknown key '{name}'; the nearest is '{nearest(name, {*keys, *sections})}'", child.line
            )
        elif child.value not in _UNSET:
            yield name, child


def _built(values: Mapping[str, Any]) -> Config:
    config = Config(given=frozenset(values))
    for name, value in values.items():
        section, _, key = name.partition(".")
        if key:
            held = getattr(config, section)
            value = {**held, key: value} if isinstance(held, dict) else replace(held, **{key: value})
        config = replace(config, **{section: value})
    return config


def _value(name: str, key: Key, node: Node, layouts: Collection[str]) -> object:
    is_list = isinstance(key.default, tuple)
    items = node.value if isinstance(node.value, list) and is_list else [node]
    texts = [item.value.strip() for item in items if isinstance(item.value, str)]
    try:
        if len(texts) < len(items):
            raise ValueError("a list of paths" if is_list else "a single value")
        if is_list:
            return tuple(_text(text.replace("\\", "/"), key.must_be, layouts) for text in texts)
        if isinstance(key.default, bool):
            return _BOOLEANS[_choice(texts[0], _BOOLEANS)]
        if isinstance(key.default, int | float):
            return _number(texts[0], key.default, key.must_be)
        return _text(texts[0], key.must_be, layouts)
    except ValueError as error:
        raise YamlError(f"'{name}' must be {error}", node.line) from None


def _number(text: str, default: float, must_be: str) -> float:
    is_whole = isinstance(default, int)
    if not re.fullmatch(_WHOLE_NUMBER if is_whole else _ANY_NUMBER, text):
        raise ValueError(
            f"{'a whole number' if is_whole else 'a number'} such as {default}, not '{text[:40]}'"
        )
    value = float(text.replace(",", ""))
    if must_be == "share" and value > 1:
        raise ValueError("between 0 and 1")
    if must_be == "positive" and value == 0:
        raise ValueError("above 0")
    if must_be == "version" and value != 1:
        raise ValueError("1; a later format needs a later Guardian")
    return int(value) if is_whole else value


def _text(text: str, must_be: str, layouts: Collection[str]) -> str:
    if must_be == "layout":
        return _choice(text, layouts)
    if must_be == "level":
        return _LEVELS[_choice(text, _LEVELS)]
    if must_be == "pattern":
        try:
            re.compile(text)
        except (re.error, OverflowError) as error:
            raise ValueError(f"a regular expression ({error})") from None
    if must_be == "note" and not is_markdown(text):
        raise ValueError("a file that ends in .md")
    if must_be not in ("note", "path"):
        return text
    path = inner_path(text)
    if path is None:
        raise ValueError("a relative path that stays inside its folder")
    return path


def _choice(text: str, choices: Collection[str]) -> str:
    if text.lower() not in choices:
        raise ValueError(f"one of {', '.join(choices)}, not '{text[:40]}'")
    return text.lower()


def _require_rising_zones(config: Config, nodes: Mapping[str, Node]) -> None:
    zones = config.zones
    starts = (("zones.yellow", zones.yellow), ("zones.orange", zones.orange), ("zones.red", zones.red))
    for (lower, low), (upper, high) in pairwise(starts):
        if low > high:
            line = (nodes.get(lower) or nodes[upper]).line
            raise YamlError(f"'{lower}' ({low}) must not be above '{upper}' ({high})", line)
