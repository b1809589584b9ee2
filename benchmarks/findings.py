"""Measure how many of `check`'s errors and warnings are worth acting on, in a seeded sample.

    python benchmarks/findings.py CLONES

data/finding-labels.tsv is model-labelled, from each note in its context: `act` (true, and worth acting on),
`trivial` (true, but its owner would leave it) or `false`. A drawn finding that has no label is printed as a
row for that file.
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
LABELS = ("act", "trivial", "false", "unlabelled")
#: These compare an age, a total or a name with a setting, so there is no text to judge. They are only counted.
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    options = parser.parse_args()
    labels = {tuple(row[name] for name in KEY): row["label"] for row in rows_of("finding-labels.tsv")}
    by_kind = defaultdict(list)
    for row in rows_of("finding-workspaces.tsv"):
        with checked_out(options.clones, row) as folder:
            for key in findings_in(folder, row):
                by_kind[key[-2:]].append(key)
    print("| Rule | Kind | Found | Sampled | " + " | ".join(LABELS) + " |")
    for (rule, kind), keys in sorted(by_kind.items()):
        sample = [] if rule in NOT_SAMPLED else draw(keys)
        counts = Counter(labels.get(key, "unlabelled") for key in sample)
        figures = (len(keys), len(sample), *(counts[label] for label in LABELS))
        print(f"| {rule} | {kind} | " + " | ".join(map(str, figures)) + " |")
        for key in sample:
            if key not in labels:
                print(*key, "", sep="\t", file=sys.stderr)


if __name__ == "__main__":
    main()
