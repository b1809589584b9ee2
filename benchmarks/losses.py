"""Replay the memory history of public workspaces, and count the commits that `lost-content` would stop.

    python benchmarks/losses.py CLONES [--list]

CLONES holds a clone of each repository in data/workspaces.tsv, named OWNER+NAME. `guardian recover` applies
the rule to every commit that changed memory. data/loss-labels.tsv says what each stopped commit turned out to
be, and is model-labelled.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from speed import GUARDIAN, output

DATA = Path(__file__).parent / "data"
LABELS = ("accident", "deliberate", "false alarm", "unread")


def rows_of(name):
    with (DATA / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def replay(clone, commit, folder):
    """The number of commits that changed memory, and the notes that lost text in each."""
    with tempfile.TemporaryDirectory() as scratch:
        for command in (
            ["clone", "--shared", "--no-checkout", clone.resolve(), "."],
            ["sparse-checkout", "set", "--no-cone", "*.md", ".aget/"],
            ["checkout", commit],
        ):
            subprocess.run(["git", *command], cwd=scratch, capture_output=True, check=True)
        scan = json.loads(output([GUARDIAN, "-C", folder, "recover", "--format", "json"], scratch))
    stopped = defaultdict(list)
    for event in scan["events"]:
        if event["lost_lines"]:
            stopped[event["rev"]].append(f"{event['path']} ({event['lost_lines']})")
    return scan["steps"], stopped


def print_row(name, counts):
    print(f"| {name} | " + " | ".join(f"{counts[key]:,}" for key in ("commits", "stopped", *LABELS)) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--list", action="store_true", help="also print each stopped commit")
    options = parser.parse_args()
    labels, total = {row["commit"]: row["label"] for row in rows_of("loss-labels.tsv")}, Counter()
    print("| Workspace | commits | stopped | " + " | ".join(LABELS) + " |")
    for row in rows_of("workspaces.tsv"):
        commits, stopped = replay(options.clones / row["repo"].replace("/", "+"), row["commit"], row["dir"])
        counts = Counter(labels.get(commit, "unread") for commit in stopped)
        counts.update(commits=commits, stopped=len(stopped))
        total.update(counts)
        print_row(row["repo"], counts)
        for commit, notes in stopped.items() if options.list else ():
            print(f"  {commit}  {', '.join(notes)}")
    print_row("all", total)


if __name__ == "__main__":
    main()
