"""Lay out what a model needs to answer an owner's questions as the agent would, and count the graded answers.

    python benchmarks/questions.py prepare CLONES OUT [GUARDIAN ARGUMENTS...]
    python benchmarks/questions.py count

`prepare` copies each workspace of data/questions.tsv, runs the Guardian command there if one is given, and
writes OUT/OWNER/: `prompt.md` (what the host loads, less what it cuts), `questions.txt` and `files/`. A model
that has seen no answer then answers from the prompt, and may read and search the files. A second model grades
its answers against data/questions.tsv, without knowing which run they are from, into data/answers.tsv.
"""

import argparse
import os
import shutil
import subprocess
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path

from clones import checked_out, rows_of
from speed import GUARDIAN

from memory_guardian.analysis.caps import loads
from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.workspace.discovery import Place, discover


def last_day(folder):
    said = subprocess.run(["git", "log", "-1", "--format=%as"], cwd=folder, capture_output=True, text=True)
    return date.fromisoformat(said.stdout.strip())


def prompt_of(memory):
    parts = []
    for note in loaded_files(memory):
        lines = list(note.masked_lines)
        for first, last in sorted(one.cut for one in loads(memory) if one.path == note.path and one.cut)[:1]:
            lines[first - 1 : last] = ["[The host has cut the file here.]"]
        parts.append("\n".join([f"=== {note.path} ===", *lines]))
    return "\n\n".join(parts) + "\n"


def lay_out(folder, questions, out):
    memory = discover(Place(folder, last_day(folder), folder)).on_disk()
    shutil.rmtree(out, ignore_errors=True)
    for path, note in memory.documents.items():
        (out / "files" / path).parent.mkdir(parents=True, exist_ok=True)
        (out / "files" / path).write_text("\n".join(note.masked_lines) + "\n", errors="replace")
    (out / "prompt.md").write_text(f"Today is {memory.today}.\n\n{prompt_of(memory)}", errors="replace")
    (out / "questions.txt").write_text("".join(f"{n}. {text}\n" for n, text in enumerate(questions, 1)))


def prepare(clones, out, command):
    asked = defaultdict(list)
    for row in rows_of("questions.tsv"):
        asked[row["repo"], row["dir"]].append(row["question"])
    commits = {row["repo"]: row["commit"] for row in rows_of("workspaces.tsv")}
    for (repo, inner), questions in asked.items():
        with checked_out(clones, {"repo": repo, "commit": commits[repo], "dir": inner}) as folder:
            if command:
                today = {"GUARDIAN_TODAY": str(last_day(folder))}
                subprocess.run([GUARDIAN, *command], cwd=folder, env=os.environ | today, check=True)
            lay_out(folder, questions, out / repo.partition("/")[0])


def count():
    runs = defaultdict(Counter)
    for row in rows_of("answers.tsv"):
        runs[row["run"]].update({row["grade"]: 1, "reads": int(row["reads"])})
    columns = ("right", "wrong", "unanswered", "reads")
    print("| Run | " + " | ".join(columns) + " |")
    for run, counts in runs.items():
        print(f"| {run} | " + " | ".join(str(counts[column]) for column in columns) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["prepare", "count"])
    parser.add_argument("clones", type=Path, nargs="?")
    parser.add_argument("out", type=Path, nargs="?")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    prepare(given.clones, given.out, given.command) if given.step == "prepare" else count()


if __name__ == "__main__":
    main()
