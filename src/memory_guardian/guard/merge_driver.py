"""Set up git's merge driver for memory's paths, in the repository's own settings and info/attributes."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from posixpath import join

from memory_guardian.git.command import nul_separated
from memory_guardian.git.repo import Repo
from memory_guardian.memory.layout import Layout
from memory_guardian.memory.reviewed import RECORDS
from memory_guardian.memory.tree import REGULAR
from memory_guardian.workspace import atomic

#: The exit code with which `guardian hook merge` says that it has written conflict markers.
LEFT_MARKERS = 9
_NAME = "guardian"
_BEGIN, _END = "# memory-guardian: begin", "# memory-guardian: end"
_OUR_LINES = re.compile(rf"(?ms)^{_BEGIN}\n(.*?)^{_END}\n")


def install(repo: Repo, layout: Layout) -> None:
    """Have git use the driver for this memory. Paths that the user gave a merge attribute keep it."""
    earlier = [line for lines in _OUR_LINES.findall(_attributes(repo)) for line in lines.splitlines()]
    _write_attributes(repo, [])
    patterns = [repo.full(pattern) for pattern in _patterns(layout)]
    samples = [pattern.replace("**/*", "note").replace("*", "note") for pattern in patterns]
    tracked = [repo.full(path) for path in repo.listed(layout.scope)]
    rows = repo.git.fields("check-attr", "-z", "--stdin", "merge", stdin=nul_separated([*samples, *tracked]))
    own = {path: value for path, value in zip(rows[::3], rows[2::3], strict=True) if value != "unspecified"}
    lines = [
        _line(pattern, _NAME) for pattern, sample in zip(patterns, samples, strict=True) if sample not in own
    ]
    exceptions = [_line(path, own[path]) for path in tracked if path in own]
    repo.git.run("config", f"merge.{_NAME}.driver", _command())
    _write_attributes(
        repo, sorted({*earlier, *lines, *exceptions}, key=lambda line: (not line.endswith(_NAME), line))
    )


def is_installed(repo: Repo) -> bool:
    """Whether this repository has the driver, or attributes that name it."""
    return _BEGIN in _attributes(repo) or bool(
        repo.git.text("config", "--local", f"merge.{_NAME}.driver", ok=(0, 1))
    )


def uninstall(repo: Repo) -> None:
    """Remove the driver and its attributes."""
    _write_attributes(repo, [])
    repo.git.run("config", "--local", "--remove-section", f"merge.{_NAME}", ok=(0, 128))


def _command() -> str:
    """Return the shell command for the merge driver.

    Git's own merge is tried first. It runs again if Guardian is missing or fails, so that a conflict always
    gets its markers.
    """
    ordinary = "git merge-file -q --marker-size=%L -L ours -L base -L theirs %A %O %B"
    guardian = shlex.join([sys.executable.replace("%", "%%"), "-P", "-m", "memory_guardian", "hook", "merge"])
    return (
        f"git merge-file -q -p %A %O %B >/dev/null 2>&1 || {{ {guardian} %O %A %B %L %P 2>/dev/null; "
        f"case $? in 0) exit 0;; {LEFT_MARKERS}) exit 1;; esac; }}; {ordinary} || exit 1"
    )


def _patterns(layout: Layout) -> Iterator[str]:
    yield from filter(None, (layout.main, *layout.loose_notes))
    for place in layout.places:
        yield "*.md" if layout.shares_root and not place else join(place, "**/*.md")
    yield from (join(layout.permanent, name) for name in RECORDS)
    yield layout.unreviewed_file


def _line(pattern: str, value: str) -> str:
    escaped = re.sub(r"[\[\]?\\]", r"\\\g<0>", pattern)
    quoted = '"/' + escaped.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    return f"{quoted} " + {"set": "merge", "unset": "-merge"}.get(value, f"merge={value}")


def _attributes(repo: Repo) -> str:
    file = repo.git_path("info/attributes")
    return os.fsdecode(file.read_bytes()) if file.is_file() else ""


def _write_attributes(repo: Repo, lines: Sequence[str]) -> None:
    """Replace Guardian's lines in info/attributes. They go first, so that the user's own lines win."""
    file, before = repo.git_path("info/attributes"), _attributes(repo)
    after = ("\n".join([_BEGIN, *lines, _END, ""]) if lines else "") + _OUR_LINES.sub("", before)
    if after and after != before:
        atomic.write_whole(file.resolve(), os.fsencode(after), REGULAR)
    elif before and not after:
        file.unlink()
