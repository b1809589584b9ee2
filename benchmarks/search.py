"""Measure recall@5 of the keyword, vector and fused rankings, and time a whole query of each kind.

    python benchmarks/search.py CLONES [--keep DIR]

CLONES holds a clone of each repository in data/search-questions.tsv, named OWNER+NAME. Each question is a
model-labelled paraphrase of one line, and is answered if one of the first five results holds that line.
Needs the `semantic` extra. Embedding takes minutes, and `--keep` saves it for the next run.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from collections import defaultdict
from datetime import date
from pathlib import Path

from speed import GUARDIAN, timed

from memory_guardian.search import embedding, keyword, ranking, semantic
from memory_guardian.workspace.discovery import Place, discover

QUESTIONS = Path(__file__).parent / "data/search-questions.tsv"
KINDS = ("keyword", "vector", "fused")


def read_questions():
    questions = defaultdict(list)
    with QUESTIONS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            questions[row["repo"].replace("/", "+"), row["commit"]].append(row)
    return questions


def unpack(clone, commit, rows, folder):
    if not folder.exists():
        folder.mkdir(parents=True)
        notes = os.path.commonpath([row["path"] for row in rows])
        archive = subprocess.check_output(["git", "-C", clone, "archive", commit, f"{notes}/*.md"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def answered(workspace, embed, row):
    """For each kind of ranking, whether its first five results hold the question's line."""

    def ranks(database):
        by_keyword = keyword.ranked(database, row["question"], ranking.POOL)
        by_vector = semantic.ranked(workspace, database, embed, row["question"], ranking.POOL, iter)
        for scores in (dict(by_keyword), dict(by_vector), ranking.fused(by_keyword, by_vector)):
            hits = keyword.hits(database, sorted(scores, key=scores.get, reverse=True)[:5])
            yield any(
                hit.path == row["path"] and hit.passage.line <= int(row["line"]) <= hit.passage.end_line
                for hit in hits
            )

    return keyword.with_index(workspace, workspace.on_disk(), lambda database: list(ranks(database)))


def print_row(name, results):
    recalls = (f"{sum(column) / len(results):.2f}" for column in zip(*results, strict=True))
    print("| " + " | ".join((name, str(len(results)), *recalls)) + " |")


def measure(clones, scratch):
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    by_set, embed = defaultdict(list), None
    for (name, commit), rows in read_questions().items():
        unpack(clones / name, commit, rows, scratch / name)
        workspace = discover(Place(scratch / name, date.today(), scratch, is_named=True))
        embed = embed or embedding.load(workspace.config.search.model, workspace.root, print)
        results = [answered(workspace, embed, row) for row in rows]
        seconds, _ = timed([GUARDIAN, "search", "--semantic", rows[0]["question"]], workspace.root)
        print(f"A semantic query in {name} takes {seconds:.2f} s.")
        for row, result in zip(rows, results, strict=True):
            by_set[row["set"]].append(result)
    print("| Set | Questions | " + " | ".join(KINDS) + " |")
    for name, results in by_set.items():
        print_row(name, results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--keep", type=Path, metavar="DIR")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.clones, (options.keep or Path(scratch)).resolve())


if __name__ == "__main__":
    main()
