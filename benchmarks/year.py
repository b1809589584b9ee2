"""A year of daily logs and additions to MEMORY.md, with `promote` and `fix` every week.

python benchmarks/year.py
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from speed import GUARDIAN
from workspaces import Writer

FIRST_DAY = date(2026, 1, 1)
LASTING = ("We decided to", "Lesson learned: always", "The owner prefers", "The nightly job runs on")


def live(folder, day, writer):
    """Write one day's log and its section of MEMORY.md, and return the latter's facts."""
    log = f"# {day}\n\n## {writer.phrase(2, 3).title()}\n\n" + "".join(
        f"{writer.line(())}\n" for _ in range(12)
    )
    log += "".join(f"- {start} {writer.phrase(5, 9)}.\n" for start in writer.random.sample(LASTING, 2))
    (folder / f"memory/{day}.md").write_text(log)
    facts = [writer.line(()) for _ in range(4)]
    with (folder / "MEMORY.md").open("a") as memory:
        memory.write(
            f"\n## {writer.phrase(2, 3).title()} ({day})\n\n" + "".join(f"{fact}\n" for fact in facts)
        )
    return facts


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    writer, written = Writer(10_000), set()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "agent")
        (folder / "memory").mkdir(parents=True)
        (folder / "SOUL.md").write_text("# Soul\n")
        (folder / "MEMORY.md").write_text("# Memory\n")
        for day in (FIRST_DAY + timedelta(number) for number in range(364)):
            written.update(live(folder, day, writer))
            for command in ("promote", "fix") if (day - FIRST_DAY).days % 7 == 6 else ():
                arguments = [GUARDIAN, "--today", str(day), command, "--yes"]
                subprocess.run(
                    arguments, cwd=folder, env=os.environ | {"HOME": scratch}, capture_output=True, check=True
                )
        notes = [folder / "MEMORY.md", *folder.glob("memory/permanent/**/*.md")]
        lines = Counter(
            line for note in notes for line in note.read_text().splitlines() if line.startswith("- ")
        )
        loaded = (folder / "MEMORY.md").read_text()
    pointers = sum(len(line) + 1 for line in loaded.splitlines() if line.startswith("- More in"))
    print(f"{len(notes)} notes outside the logs and the archive")
    print(f"{len(written - lines.keys())} facts lost, {sum(copies > 1 for copies in lines.values())} doubled")
    print(f"MEMORY.md has {len(loaded):,} characters, {pointers:,} of them pointers")


if __name__ == "__main__":
    main()
