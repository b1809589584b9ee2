"""Measure how many of `check`'s errors and warnings are worth acting on.

    python benchmarks/findings.py CLONES [--draw]

data/finding-labels.tsv is a seeded sample, model-labelled from each note in its context: `act` (true, and
worth acting on), `trivial` (true, but its owner would leave it) or `false`. For each kind of finding, this
prints how many were worth acting on, in the whole sample and among those that are still errors or warnings.
`--draw` prints a new sample from today's rules instead, as rows to label.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from clones import checked_out, rows_of

SEED, PER_KIND, PER_REPOSITORY = 2, 12, 3
TODAY = "2026-12-26"
KEY = ("repo", "commit", "path", "line", "rule", "kind")
#: These compare an age, a total or a name with a setting, so there is no text to judge.
NOT_SAMPLED = ("stale-session", "memory-size", "session-count", "session-disk", "session-name")
#: A rule's kinds of finding. The first pattern found in "LAYOUT SEVERITY PATH: MESSAGE" names the kind.
KINDS = {
    "secret": {"by label": r": (password|key or token)( in a git|$)", "by shape": ""},
    "dead-link": {"in the index": r"^\S+ error", "moved": "; it may be", "missing": ""},
    "not-loaded": {"cut": r"^\S+ error", "nearly full": "nearly full", "never read": ""},
    "stale-path": {"renamed": " was renamed to ", "deleted": ""},
    "orphan": {"no main file": ": is missing", "with an index": "^claude-code", "without an index": ""},
    "duplicate": {"in one note": r"^\S+ \S+ (.+): re\w+ \1:", "between notes": ""},
}


def kind_of(finding, layout):
    text = f"{layout} {finding['severity']} {finding['path']}: {finding['message']}"
    kinds = KINDS.get(finding["rule"], {"all": ""})
    return next(kind for kind, pattern in kinds.items() if re.search(pattern, text))


def findings_in(folder, row):
    """The errors and warnings of one checkout, by their keys. The user's own settings play no part."""
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    with tempfile.TemporaryDirectory() as home:
        output = subprocess.run(
            [sys.executable, "-m", "memory_guardian", "-C", folder, "check", "--format", "json"],
            env={**inherited, "HOME": home, "GUARDIAN_TODAY": TODAY},
            capture_output=True,
        ).stdout
    report = json.loads(output)
    return {
        (
            row["repo"],
            row["commit"],
            f["path"],
            str(f["line"] or ""),
            f["rule"],
            kind_of(f, report["layout"]),
        ): f
        for f in report["findings"]
        if f["severity"] != "note"
    }


def draw(keys):
    """A seeded sample of one kind's findings. A finding's rank does not depend on the other findings."""
    taken, sample = Counter(), []
    for key in sorted(keys, key=lambda key: random.Random(f"{SEED} {key}").random()):
        taken[key[0]] += 1
        if taken[key[0]] <= PER_REPOSITORY:
            sample.append(key)
    return sample[:PER_KIND]


def score(rows):
    return f"{sum(row['label'] == 'act' for row in rows)} of {len(rows)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--draw", action="store_true")
    options = parser.parse_args()
    found = defaultdict(list)
    for row in rows_of("finding-workspaces.tsv"):
        with checked_out(options.clones, row) as folder:
            for key in findings_in(folder, row):
                found[key[-2:]].append(key)
    if options.draw:
        for (rule, _), keys in sorted(found.items()):
            for key in [] if rule in NOT_SAMPLED else draw(keys):
                print(*key, "", sep="\t")
        return
    labelled = rows_of("finding-labels.tsv")
    by_kind = defaultdict(list)
    for row in labelled:
        by_kind[f"{row['rule']}, {row['kind']}"].append(row)
    reported = {key for keys in found.values() for key in keys}
    print("| Kind | Worth acting on | Among today's errors and warnings |")
    for kind, rows in (*sorted(by_kind.items()), ("All", labelled)):
        still = [row for row in rows if tuple(row[name] for name in KEY) in reported]
        print(f"| {kind} | {score(rows)} | {score(still)} |")


if __name__ == "__main__":
    main()
