"""Change the value in a JSON or JSON5 text, and keep the comments and spacing of all that stays."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

_GAP = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s,:\[\]{}/]+|.""", re.DOTALL)


@dataclass(frozen=True)
class _Member:
    """The text of one member of an object, or one item of an array."""

    #: The spaces and comments before it, and those between it and its comma.
    before: str
    after: str
    #: The key with its colon, which is empty in an array.
    label: str
    value: str


def rewritten(text: str, new: Any, parse: Callable[[str], Any]) -> str:
    """Return `text`, which must be valid, changed as little as possible so that it parses as `new`."""
    start = _skip_gap(text, 0)
    end = _end_of_value(text, start)
    step = found[1] if (found := re.search(r"(?m)^([ \t]+)[\"'\w]", text)) else "  "
    return text[:start] + _changed(text[start:end], new, "\n", step, parse) + text[end:]


def _changed(text: str, new: Any, margin: str, step: str, parse: Callable[[str], Any]) -> str:
    """`margin` is the line break and indentation of the value's first line, and `step` one more level."""
    old = parse(text)
    if old == new:
        return text
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return _dumped(new, margin, step)
    members, comma, closing = _split(text)
    inner = _margin_of(members[-1].before) if members else margin + step
    keys = [next(iter(parse(f"{{{one.label}0}}"))) for one in members if one.label]
    pairs = _paired_by_key(keys, new) if isinstance(new, dict) else _paired_in_order(old, new)
    result, comments = [], ""
    for index, key in pairs:
        if index is None:
            if not comments:  # a comment after the last member stays beside that member
                comments, closing = closing.rstrip(), closing[len(closing.rstrip()) :]
            label = f"{json.dumps(key)}: " if isinstance(new, dict) else ""
            member = _Member(inner, "", label, _dumped(new[key], inner, step))
        elif key is None:
            comments = _joined(comments, members[index].before.rstrip())
            continue
        else:
            member = members[index]
            value = _changed(member.value, new[key], _margin_of(member.before), step, parse)
            member = replace(member, value=value)
        result.append(replace(member, before=_joined(comments, member.before)))
        comments = ""
    body = ",".join(one.before + one.label + one.value + one.after for one in result)
    if not members and "\n" in inner:
        closing = closing or margin
    closing = _joined(comments, closing) if result or comments else ""
    return text[0] + body + (comma if result else "") + closing + text[-1]


def _paired_by_key(keys: list[str], new: dict[str, Any]) -> Iterator[tuple[int | None, Any]]:
    """Yield each old member's index with its new key. None stands for a member that is added or removed."""
    yield from ((index, key if key in new else None) for index, key in enumerate(keys))
    yield from ((None, key) for key in new if key not in keys)


def _paired_in_order(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, Any]]:
    """Yield each old item's index with its new index. None stands for an item that is added or removed."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for offset in range(max(end - start, new_end - new_start)):
            index, new_index = start + offset, new_start + offset
            yield index if index < end else None, new_index if new_index < new_end else None


def _split(text: str) -> tuple[list[_Member], str, str]:
    """Return a container's members, its trailing comma if it has one, and the gap before its bracket."""
    members: list[_Member] = []
    position = 1
    while (start := _skip_gap(text, position)) < len(text) - 1:
        value = start
        if text[0] == "{":
            value = _skip_gap(text, _skip_gap(text, _end_of_value(text, start)) + 1)
        end = _end_of_value(text, value)
        following = _skip_gap(text, end)
        member = _Member(text[position:start], "", text[start:value], text[value:end])
        if text[following] != ",":
            return [*members, member], "", text[end:following]
        members.append(replace(member, after=text[end:following]))
        position = following + 1
    return members, "," if members else "", text[position:-1]


def _end_of_value(text: str, position: int) -> int:
    depth = 0
    while token := _TOKEN.match(text, _skip_gap(text, position)):
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        position = token.end()
        if not depth:
            break
    return position


def _skip_gap(text: str, position: int) -> int:
    return gap.end() if (gap := _GAP.match(text, position)) else position


def _margin_of(gap: str) -> str:
    """Return the line break and indentation at the end of a gap, or a space if it has no line break."""
    return found[0] if (found := re.search(r"\n[ \t]*\Z", gap)) else " "


def _joined(comments: str, gap: str) -> str:
    """Join two gaps, so that a line comment at the end of the first swallows nothing."""
    needs_break = "//" in comments.rpartition("\n")[2] and not gap.startswith("\n")
    return comments + ("\n" if needs_break else "") + gap


def _dumped(value: Any, margin: str, step: str) -> str:
    return json.dumps(value, indent=step if "\n" in margin else None, ensure_ascii=False).replace(
        "\n", margin
    )
