"""Half a year on two machines that share one workspace through git, with nobody watching.

    python benchmarks/half_year.py [--days 182]

Each day, each machine's agent writes its log and a dated section of MEMORY.md, and now and then overwrites a
log. A backup script commits under `--mend`, pulls and pushes. The weekly job runs with a scripted reviewer.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from speed import GUARDIAN
from workspaces import Writer

FIRST_DAY, CAP, OVERWRITE_EVERY = date(2026, 1, 1), 20_000, 9
IDENTITY = "[user]\nname = Agent\nemail = agent@example.invalid\n[init]\ndefaultBranch = main\n"


def review(brief):
    """The scripted reviewer keeps every decision, finds nothing untrue, and needs no section."""
    decisions = re.findall(r"(?m)^\[(\d+)\] (?:- )?We decided", brief)
    return {"keep": [{"id": int(n), "category": "decision"} for n in decisions], "wrong": [], "stay": []}


class Machine:
    def __init__(self, scratch, name):
        self.name, self.folder, self.home, self.day = (
            name,
            scratch / name,
            scratch / f"{name}-home",
            FIRST_DAY,
        )
        self.home.mkdir()
        self.folder.mkdir()
        (self.home / ".gitconfig").write_text(IDENTITY)
        self.run("git", "clone", "-q", scratch / "remote.git", ".")

    def run(self, *command):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.day}T12:00:00Z")
        variables = os.environ | dates | {"HOME": str(self.home), "GUARDIAN_TODAY": str(self.day)}
        done = subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True)
        if done.returncode:
            print(self.day, self.name, command, done.stdout, done.stderr, file=sys.stderr)
        return done.returncode == 0

    def append(self, path, heading, lines):
        with (self.folder / path).open("a") as note:
            note.write(f"\n## {heading}\n\n" + "".join(f"{line}\n" for line in lines))
        return lines

    def back_up(self):
        """Returns whether all of it reached the remote."""
        script = "git add -A && { git diff --cached --quiet || git commit -qm Backup; }"
        return self.run("sh", "-c", f"{script} && git pull -q --no-rebase --no-edit && git push -q")

    def hook_seconds(self):
        """The commit hook on one changed note, which is then taken back."""
        self.append("memory/timing.md", "Timing", ["- One more line."])
        self.run("git", "add", "-A")
        start = time.perf_counter()
        self.run(".git/hooks/pre-commit")
        seconds = time.perf_counter() - start
        self.run("git", "rm", "-qf", "memory/timing.md")
        return seconds


def live(machine, writer, number):
    """One day's writing. Returns the lines that were written, and whether each backup worked."""
    log = f"memory/{machine.day}.md"
    lines = [*(writer.line(()) for _ in range(8)), f"- We decided to {writer.phrase(5, 9)}."]
    written = machine.append(log, f"{writer.phrase(2, 3).title()} on {machine.name}", lines)
    facts = [writer.line(()) for _ in range(3)]
    written += machine.append("MEMORY.md", f"{writer.phrase(2, 3).title()} ({machine.day})", facts)
    backups = [machine.back_up()]
    if number % OVERWRITE_EVERY == 0:
        (machine.folder / log).unlink()
        written += machine.append(log, "Evening", [writer.line(()) for _ in range(3)])
        backups.append(machine.back_up())
    return written, backups


def set_up(scratch):
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", scratch / "remote.git"], check=True)
    first = Machine(scratch, "desk")
    (first.folder / "memory").mkdir()
    for path in ("SOUL.md", "MEMORY.md", "memory/2025-12-31.md"):
        (first.folder / path).write_text("# Start\n")
    first.run("sh", "-c", "git add -A && git commit -qm Start && git push -qu origin main")
    machines = [first, Machine(scratch, "laptop")]
    for machine in machines:
        machine.run(GUARDIAN, "hook", "install", "--mend")
    return machines


def simulate(scratch, days):
    machines, writer = set_up(scratch), Writer(10_000)
    reviewer = shlex.join([sys.executable, str(Path(__file__).resolve()), "--review"])
    written, backups, jobs, days_over = [], [], [], dict.fromkeys(machines, "")
    for number in range(days):
        for position, machine in enumerate(machines):
            machine.day = FIRST_DAY + timedelta(number)
            lines, own = live(machine, writer, number + 4 * position)
            if number % 7 == 6:
                jobs.append(
                    machine.run(GUARDIAN, "fix", "--yes", "--commit", "--scheduled", "--reviewer", reviewer)
                )
                own.append(machine.back_up())
            written, backups = written + lines, backups + own
            days_over[machine] += "x" if len((machine.folder / "MEMORY.md").read_text()) > CAP else " "
        if number == 0:
            subprocess.run(["cp", "-a", machines[0].folder, scratch / "first-day"], check=True)
    backups += [machine.back_up() for machine in machines]
    print(
        f"{backups.count(False)} of {len(backups)} backups and {jobs.count(False)} of {len(jobs)} jobs failed"
    )
    for machine, marks in days_over.items():
        longest = max(map(len, marks.split()), default=0)
        print(f"{machine.name}: ended {marks.count('x')} days over the cap, at most {longest} in a row")
    report(machines[0], scratch / "first-day", written)


def report(machine, first_day, written):
    notes = list(machine.folder.rglob("*.md"))
    copies = Counter(line for note in notes for line in note.read_text().splitlines())
    wanted = Counter(written)
    doubled = sum(copies[line] > times for line, times in wanted.items())
    print(f"{(wanted - copies).total()} of {len(written):,} lines lost, {doubled} doubled")
    print(f"{len(list(machine.folder.glob('memory/permanent/*.md')))} long-term notes")
    seconds = {first_day: [], machine.folder: []}
    for folder in [*seconds] * 11:  # in turns, so that a drift in the machine's speed touches both alike
        machine.folder = folder
        seconds[folder].append(machine.hook_seconds())
    first, last = map(statistics.median, seconds.values())
    print(f"The hook takes {first:.2f} s on the first day's copy, and {last:.2f} s on the last day")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=182)
    parser.add_argument("--review", action="store_true", help="answer a brief on stdin, as the reviewer")
    options = parser.parse_args()
    if options.review:
        print(json.dumps(review(sys.stdin.read())))
        return
    with tempfile.TemporaryDirectory() as scratch:
        simulate(Path(scratch), options.days)


if __name__ == "__main__":
    main()
