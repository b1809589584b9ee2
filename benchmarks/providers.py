"""Count the providers' formats that are found standing bare in prose, by Guardian and by Kingfisher.

    python benchmarks/providers.py [KINGFISHER]

Each row of the table of providers gets 20 made-up values, and counts as found if at least 18 are.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from memory_guardian.text.secrets import find_secrets
from memory_guardian.text.secrets.shapes import provider_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support import made_up

VALUES, ENOUGH = 20, 18


def by_kingfisher(program, notes):
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in notes.items():
            Path(scratch, name).write_text(text)
        options = (
            "--no-validate --no-update-check --git-history none --no-dedup --redact --quiet --format jsonl"
        )
        said = subprocess.run(
            [program, "scan", scratch, *options.split()], capture_output=True, text=True
        ).stdout
    return {
        Path(row["finding"]["path"]).name for row in map(json.loads, said.splitlines()) if "finding" in row
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kingfisher", nargs="?")
    program, chance = parser.parse_args().kingfisher, random.Random(1)
    samples = [row.split("\t")[3].split()[0] for row in provider_table().splitlines()[1:]]
    notes = {
        f"{row}-{number}.md": f"Today we pasted {made_up(sample, chance)} into the form.\n"
        for row, sample in enumerate(samples)
        for number in range(VALUES)
    }
    found = {"Guardian": {name for name, text in notes.items() if find_secrets(text)}}
    found |= {"Kingfisher": by_kingfisher(program, notes)} if program else {}
    for tool, names in found.items():
        rows = Counter(name.partition("-")[0] for name in names)
        print(f"{tool}: {sum(count >= ENOUGH for count in rows.values())} of {len(samples)}")


if __name__ == "__main__":
    main()
