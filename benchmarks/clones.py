"""Public workspaces to measure on. CLONES is a folder with a clone of each, named OWNER+NAME."""

import csv
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

DATA = Path(__file__).parent / "data"


def rows_of(name):
    with (DATA / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@contextmanager
def checked_out(clones, row):
    """A throwaway copy of a row's repository at its commit.

    Where large files are missing, only its Markdown.
    """
    with tempfile.TemporaryDirectory() as scratch:

        def git(*arguments):
            return subprocess.run(["git", *arguments], cwd=scratch, capture_output=True).returncode == 0

        git("clone", "--shared", "--no-checkout", (clones / row["repo"].replace("/", "+")).resolve(), ".")
        if not git("checkout", "-B", "measured", row["commit"]) or not git("diff", "--quiet"):
            git("sparse-checkout", "set", "--no-cone", "*.md", ".aget/")
            assert git("checkout", "-fB", "measured", row["commit"]), row["repo"]
        yield Path(scratch, row.get("dir", ".")).resolve()
