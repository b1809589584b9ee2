"""YAML read as plain strings, lists and mappings, guarded against input that hangs or crashes a loader."""

from dataclasses import dataclass
from typing import TypeAlias

from memory_guardian.text.decoding import decode

MAX_CHARS = 16 * 1024
MAX_DEPTH = 20


class YamlError(Exception):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(frozen=True)
class Node:
    """A YAML value and its line number. `no`, `1.10` and dates all stay strings."""

    value: "Value"
    line: int


Value: TypeAlias = str | list[Node] | dict[str, Node]


def load(text: str | bytes, *, unique_keys: bool = False) -> Node | None:
    """Build values straight from parser events, so that no tag, alias or constructor ever runs."""
    import yaml

    if len(text) > MAX_CHARS:
        raise YamlError(f"it is longer than {MAX_CHARS:,} characters", 1)
    # Each open collection with the line where it starts. A mapping's keys and values alternate.
    stack: list[tuple[list[Node], int]] = [([], 1)]
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            line = event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.ScalarEvent):
                stack[-1][0].append(Node(event.value, line))
            elif isinstance(event, yaml.AliasEvent):
                raise YamlError("a value that starts with * needs quotes (aliases are not read)", line)
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append(([], line))
                if len(stack) > MAX_DEPTH + 1:
                    raise YamlError(f"it is nested more than {MAX_DEPTH} deep", line)
            elif isinstance(event, yaml.CollectionEndEvent):
                items, start = stack.pop()
                is_mapping = isinstance(event, yaml.MappingEndEvent)
                stack[-1][0].append(Node(_mapping(items, unique_keys) if is_mapping else items, start))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _with_its_cause(error.problem or "it does not parse", line, text) from None
    except (yaml.YAMLError, ValueError):
        raise YamlError("it holds a control character, or is not UTF-8", 1) from None
    documents = [node for node in stack[0][0] if node.value != ""]
    if len(documents) > 1:
        raise YamlError("a second document starts here", documents[1].line)
    return documents[0] if documents else None


def _with_its_cause(problem: str, line: int, text: str | bytes) -> YamlError:
    """Return a `YamlError` that names a tab or a no-break space as the cause, if there is one.

    The parser does not name these characters, and may report the error one line late.
    """
    lines = (text if isinstance(text, str) else decode(text)[0]).splitlines()
    for number in range(min(line, len(lines)), max(0, line - 2), -1):
        if "\t" in lines[number - 1].removesuffix(lines[number - 1].lstrip()):
            return YamlError("it is indented with a tab, and YAML takes only spaces", number)
        if "\xa0" in lines[number - 1]:
            return YamlError("it has a no-break space where YAML needs an ordinary one", number)
    return YamlError(problem, max(1, min(line, len(lines))))


def _mapping(items: list[Node], unique_keys: bool) -> dict[str, Node]:
    result: dict[str, Node] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key.value, str):
            raise YamlError("a value that starts with { or [ needs quotes", key.line)
        if unique_keys and key.value in result:
            raise YamlError(f"the key '{key.value}' is set twice", key.line)
        result[key.value] = Node(value.value, key.line)
    return result
