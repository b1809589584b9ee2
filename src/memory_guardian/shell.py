"""Spell a command so that it runs as printed, and read one that the user has typed.

On Windows the shell may be cmd, PowerShell or Git's bash, so a spelling that suits all three is preferred.
Text that goes into a script for `sh`, such as a git hook, needs `shlex` instead.
"""

import re
import shlex
import sys

_WINDOWS = sys.platform == "win32"


def join(*words: str, windows: bool = _WINDOWS) -> str:
    """A program and its arguments as one command line."""
    line = [quote(word, windows=windows) for word in words]
    if windows and re.match(r'"[A-Za-z]:\\', line[0]):
        # PowerShell takes a line that starts with a quote for a string, so the drive stays outside it.
        drive, rest = words[0].replace("\\", "/").split("/", 1)
        line[0] = f"{drive}/{quote(rest, windows=True)}"
    return " ".join(line)


def quote(word: str, *, windows: bool = _WINDOWS) -> str:
    """One argument of a command line."""
    if not windows:
        return shlex.quote(word)
    if re.fullmatch(r"[\w./:=+-][\w./:=+~-]*", word):
        return word
    if re.search(r'[$`"]', word):
        # PowerShell and bash expand these between double quotes. cmd knows no other quotes, and loses out.
        return "'" + word.replace("'", "''") + "'"
    # A backslash before the closing quote would escape it.
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'


def with_variable(name: str, value: str, command: str, *, windows: bool = _WINDOWS) -> list[str]:
    """How to run one command with an environment variable set: a line for each kind of shell."""
    in_bash = f"{name}={shlex.quote(value)} {command}"
    if not windows:
        return [in_bash]
    return [
        in_bash,
        f"  In PowerShell: $env:{name}='{value}'; {command}; $env:{name}=$null",
        f'  In cmd: set "{name}={value}" & {command} & set "{name}="',
    ]


def split(line: str, *, windows: bool = _WINDOWS) -> list[str]:
    """The words of a command line. On Windows a backslash is part of a path, and escapes nothing."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape = ""
        # An apostrophe that opens no word is part of a name, as in C:\Users\O'Neill.
        words.quotes = "\"'" if re.search(r"(?:^|\s)'", line) else '"'
    return list(words)
