"""Detect what a model writes in place of text that it omits: a stub, or a field with no value."""

import re

_REST = (
    r"(?:rest|remain\w+|other|existing|previous|earlier|prior|original|old|above|same|everything|"
    r"content|entries|sections?|notes|lines|items)"
)
_LEFT_OUT = (
    r"(?:unchanged|omitted|truncated|elided|preserved|retained|kept|as (?:before|above|is|it was|they were)|"
    r"the same|stays?|remains?|continues?|goes here|here\W*$|for brevity)"
)
_SAYS_LEFT_OUT = re.compile(
    rf"\b{_REST}\b.{{0,60}}\b{_LEFT_OUT}|^\W*(?:unchanged|omitted|truncated|snip|same as before)\b"
    r"|\b(?:keep|retain)\b.{0,20}\b(?:existing|previous|rest)\b|\d+ more (?:lines|entries|items)"
    r"|\brest of (?:the )?(?:file|content|document|notes?|memory)\b"
    r"|^\W*(?:existing|previous|earlier|other|remaining) \w+(?: \w+)?\W*$"
    r"|(?:其余|其他|以上|以下|之前|原有|前面).{0,12}(?:不变|省略|保留|略)|^\W*省略"
    r"|без изменений|sin cambios|unverändert|inchangé|sem alterações|変更なし"
)
#: A stub is set apart from the text: in brackets, in a comment, or after an ellipsis.
_SET_APART = re.compile(
    r"[\s*_>#/-]{0,8}(?:(?:\[[^\]]*\]|[(（【][^)）】]*[)）】]|<!--.*-->)[\s*_.…]*$|\.\.\.|…)"
)
_LONGEST_STUB = 160
_FIELD = re.compile(r"[\s*_-]{0,8}([^\W\d][\w /'-]{0,40})[*_]{0,2}[:：][*_]{0,2}(.*)")
_NO_VALUE = re.compile(r"""\s*(?:""|''|\[\]|null|~|_?\*?\([^)]*\)\*?_|\*\([^)]*\)\*)?\s*""")


def is_stub(line: str) -> bool:
    """Whether the line stands for text that was left out, as "[... the rest is unchanged ...]" does."""
    return len(line) <= _LONGEST_STUB and bool(_SET_APART.match(line) and _SAYS_LEFT_OUT.search(line.lower()))


def field_of(line: str) -> tuple[str, bool] | None:
    """Return the label of a line such as "Name: Ada" and whether it has a value, or None for other lines.

    A template's hint, such as "_(your name)_", does not count as a value.
    """
    field = _FIELD.fullmatch(line)
    return field and (field[1].strip().lower(), not _NO_VALUE.fullmatch(field[2]))
