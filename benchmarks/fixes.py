"""Run `fix --yes` on copies of public workspaces, and print how they stand before and after.

python benchmarks/fixes.py CLONES
"""

import argparse
import json
import subprocess
from pathlib import Path

from clones import checked_out, rows_of
from speed import GUARDIAN


def guardian(folder, *arguments):
    command = [GUARDIAN, *arguments, folder, "--format", "json"]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    clones = parser.parse_args().clones
    print("| Layout | Lines | Zone | Errors | Warnings | A second run changes |")
    for row in rows_of("workspaces.tsv"):
        with checked_out(clones, row) as folder:
            layout, fixed = guardian(folder, "check")["layout"], guardian(folder, "fix", "--yes")
            again = guardian(folder, "fix", "--dry-run")["changes"]
        before, after = fixed["before"], fixed["after"]
        cells = (
            f"{before[key]:{form}} → {after[key]:{form}}"
            for key, form in (("lines", ","), ("zone", ""), ("errors", ""), ("warnings", ""))
        )
        print(f"| {layout} | {' | '.join(cells)} | {len(again) or 'nothing'} |", flush=True)


if __name__ == "__main__":
    main()
