"""Replay public histories through `lost-content`, commit by commit, as the hook would have judged them.

    python benchmarks/losses.py CLONES

data/loss-labels.tsv says what each commit that was stopped, warned of or removed many lines turned out to be.
It is model-labelled, by a model that was not told the verdicts.
"""

import argparse
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from clones import checked_out, rows_of

from memory_guardian.api.check import Scope, judge
from memory_guardian.api.places import memories_at
from memory_guardian.workspace.discovery import Place

MOST_COMMITS = 400
COLUMNS = ("histories", "commits", "accident", "accident, passed", "deliberate", "harmless", "unlabelled")


def verdicts(folder):
    """Each commit that changed memory, and whether it is stopped."""
    memories = memories_at(Place(folder, date.today(), folder))
    repo = memories[0].repo
    paths = {path for memory in memories for path in (memory.layout.main, *memory.layout.places) if path}
    for commit in repo.git.text(
        "rev-list", "--no-merges", f"-{MOST_COMMITS}", "HEAD", "--", *repo.specs(paths)
    ).split():
        yield commit, bool(judge(memories, Scope(["lost-content"], rev=commit)).failing())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    clones = parser.parse_args().clones
    labels, counts = {row["commit"]: row["label"] for row in rows_of("loss-labels.tsv")}, defaultdict(Counter)
    for row in rows_of("histories.tsv"):
        own = counts[row["use"]]
        own["histories"] += 1
        with checked_out(clones, row) as folder:
            for commit, is_stopped in verdicts(folder):
                label = labels.get(commit, "unlabelled")
                own.update(["commits", label if is_stopped else f"{label}, passed"])
    print("| Use | " + " | ".join(COLUMNS) + " |")
    for use, own in counts.items():
        print(f"| {use} | " + " | ".join(f"{own[column]:,}" for column in COLUMNS) + " |")


if __name__ == "__main__":
    main()
