"""Replay real merge conflicts in notes, with Guardian's merge and with git's `merge=union`.

    python benchmarks/merges.py CLONES

Every merge commit in the repositories of data/conflicts.tsv is replayed. A line is disputed if both sides
removed or changed one line of the base, in different ways. A result is wrong if it loses an added line, has a
line more often than both sides together explain, or has a line under a heading that neither side gave it.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from clones import rows_of

from memory_guardian.merge.notes import merge

MEMORY = re.compile(r"(?:^|/)(?:memory|memories|memory-bank|agent-memory)/.*\.md$")


def conflicts_in(clone):
    def git(*arguments):
        return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout

    for commit, *parents in map(
        str.split, git("rev-list", "--all", "--merges", "--parents").decode().splitlines()
    ):
        base = git("merge-base", *parents[:2]).decode().strip()
        changed = (
            git("diff-tree", "-r", "-z", "--name-only", base, parent).decode().split("\0")
            for parent in parents[:2]
        )
        for path in filter(MEMORY.search, sorted(set.intersection(*map(set, changed)))) if base else ():
            versions = [git("show", f"{rev}:{path}") for rev in (base, *parents[:2])]
            if all(versions[1:]) and merge_file(*versions).returncode:
                yield commit, path, versions


def merge_file(base, ours, theirs, *options):
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("ours", ours), ("base", base), ("theirs", theirs)):
            Path(folder, name).write_bytes(data)
        command = ["git", "merge-file", "-p", *options, "ours", "base", "theirs"]
        return subprocess.run(command, cwd=folder, capture_output=True)


def lines_of(data):
    return [line.rstrip() for line in data.decode(errors="replace").splitlines() if re.search(r"\w", line)]


def is_disputed(base, ours, theirs):
    def changes(side):
        opcodes = SequenceMatcher(None, base, side, autojunk=False).get_opcodes()
        return {n: side[j:k] for tag, a, b, j, k in opcodes if tag != "equal" for n in range(a, b)}

    if not base:
        return not (set(ours) <= set(theirs) or set(theirs) <= set(ours))
    own, other = changes(ours), changes(theirs)
    return any(own[number] != other[number] for number in own.keys() & other.keys())


def under_headings(lines):
    path = []
    for line in lines:
        if level := re.match(r"#{2,6}(?= )", line):
            path = [*(above for above in path if above.index(" ") < level.end()), line]
        yield tuple(path), line


def is_wrong(result, base, ours, theirs):
    have, old, own, other = map(Counter, (result, base, ours, theirs))
    lost = ((own | other) & (own + other - old)) - have
    surplus = have - ((own & other) | (own + other - old))
    places = {*under_headings(ours), *under_headings(theirs)}
    headings = {line for path, _ in places for line in path}
    renamed = {line for line in headings if line in old and line not in have}
    moved = [place for place in under_headings(result) if place not in places]
    return bool(lost or surplus or (moved and not renamed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    clones, counts, seen = parser.parse_args().clones, Counter(), set()
    for row in rows_of("conflicts.tsv"):
        for commit, path, versions in conflicts_in(clones / row["repo"].replace("/", "+")):
            if tuple(versions) in seen:
                continue
            seen.add(tuple(versions))
            sides, merged = list(map(lines_of, versions)), merge(path, *versions)
            kind = "disputed" if is_disputed(*sides) else "undisputed"
            is_settled = bool(merged and not merged.disputes)
            is_bad = is_settled and is_wrong(lines_of(merged.data()), *sides)
            union_is_bad = kind == "disputed" or is_wrong(
                lines_of(merge_file(*versions, "--union").stdout), *sides
            )
            facts = {"conflicts": True, "settled": is_settled, "wrong": is_bad, "union wrong": union_is_bad}
            counts.update((kind, name) for name, holds in facts.items() if holds)
            outcome = (
                "WRONG" if is_bad else "settled" if is_settled else "markers" if merged else "left to git"
            )
            print(row["repo"], commit[:10], path, kind, outcome, sep="\t")
    for (kind, name), number in sorted(counts.items()):
        print(kind, name, number)


if __name__ == "__main__":
    main()
