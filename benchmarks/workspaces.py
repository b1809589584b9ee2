"""Seeded workspaces for the benchmarks: made-up words at natural frequencies, in the shapes of real notes."""

import calendar
import random
import subprocess
from datetime import date, timedelta
from itertools import accumulate

COMMON = "the to and a of in is for on with it that was we not from as at be by this are but after when"
SYLLABLES = [
    consonant + vowel for consonant in "bcdfghklmnprstvwz" for vowel in ("a", "e", "i", "o", "u", "an", "er")
]
NOTE_LINES = 100
LAST_DAY = date(2026, 6, 1)


class Writer:
    """Words follow Zipf's law, over a vocabulary that grows with the text as a real one does."""

    def __init__(self, lines, seed=1):
        self.random = random.Random(seed)
        invented = (
            "".join(self.random.choices(SYLLABLES, k=self.random.randint(2, 4)))
            for _ in range(int(100 * lines**0.5))
        )
        self.words = [*COMMON.split(), *dict.fromkeys(invented)]
        self.weights = list(accumulate(1 / (rank + 2.7) for rank in range(len(self.words))))

    def phrase(self, fewest, most):
        return " ".join(
            self.random.choices(self.words, cum_weights=self.weights, k=self.random.randint(fewest, most))
        )

    def line(self, topics):
        text, roll = self.phrase(4, 18).capitalize(), self.random.random()
        if roll < 0.03 and topics:
            return f"- [{self.phrase(1, 3)}](../notes/{self.random.choice(topics)}) {text}"
        if roll < 0.15:
            return f"- **{self.phrase(1, 2)}:** {text} `{self.phrase(2, 2).replace(' ', '/')}.py`"
        return f"- {text} {self.random.randrange(1000)}" if roll < 0.3 else f"- {text}."

    def note(self, title, size, topics=()):
        lines = [f"# {title}", ""]
        while len(lines) < size:
            lines += [f"## {self.phrase(2, 5).capitalize()}", "", self.phrase(10, 40).capitalize() + ".", ""]
            lines += [*(self.line(topics) for _ in range(self.random.randint(3, 12))), ""]
        return lines[:size]


def realistic(lines):
    """Half daily logs, half linked long-term notes."""
    writer, count = Writer(lines), lines // NOTE_LINES // 2
    topics = [f"{writer.phrase(1, 1)}-{number}.md" for number in range(count)]
    files = {"MEMORY.md": ["# Memory", "", "Notes are in `memory/notes/`."], "SOUL.md": ["# Soul"]}
    for number, topic in enumerate(topics):
        day = LAST_DAY - timedelta(count - number)
        files[f"memory/{day}.md"] = writer.note(day, NOTE_LINES)
        files[f"memory/notes/{topic}"] = writer.note(writer.phrase(2, 4), NOTE_LINES, topics)
    return files


def hostile(shape, scale):
    """The extreme shapes, at `scale` tenths of their full size."""
    writer = Writer(50_000)
    files = {"MEMORY.md": ["# Memory", "", "Notes are in `memory/notes/`."], "SOUL.md": ["# Soul"]}
    if shape == "20,000 near-identical bullets":
        files["memory/notes/a.md"] = [
            f"- The nightly job for tenant {n} finished without errors" for n in range(2_000 * scale)
        ]
    elif shape == "one 10 MB note":
        files["memory/notes/a.md"] = writer.note("Large", 15_500 * scale)
    elif shape == "a 1 MB line":
        files["memory/notes/a.md"] = [
            " ".join(writer.line(["a.md"]) for _ in range(1_500 * scale))[: 100_000 * scale]
        ]
    else:
        files |= {f"memory/notes/n{n}.md": writer.note(f"Note {n}", 10) for n in range(1_000 * scale)}
    return files


SHAPES = ("20,000 near-identical bullets", "one 10 MB note", "a 1 MB line", "10,000 files")


def commit_all(folder, files, commits=1):
    """Notes grow over `commits` commits, and every hundredth commit overwrites the start of one."""
    steps = max(1, commits // len(files))
    versions = [
        (path, lines[: -(-len(lines) * step // steps)])
        for path, lines in files.items()
        for step in range(1, steps + 1)
    ]
    last_hour = calendar.timegm(LAST_DAY.timetuple())
    commits, stream = min(commits, len(versions)), []
    for number in range(commits):
        when = last_hour - (commits - number) * 3600
        stream.append(
            f"commit refs/heads/main\ncommitter A <a@example.invalid> {when} +0000\ndata 4\nwork\n".encode()
        )
        for path, lines in versions[
            number * len(versions) // commits : (number + 1) * len(versions) // commits
        ]:
            extra = (
                Writer(100, number).note("Lost", 40)
                if number % 100 == 50 and len(lines) < len(files[path])
                else []
            )
            data = "\n".join([*extra, *lines, ""]).encode()
            stream.append(b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    subprocess.run(["git", "init", "-qb", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input=b"".join(stream), cwd=folder, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)
