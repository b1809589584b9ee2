"""Measure the promotion suggestions on owners that the model has not seen, and train the shipped model.

    python benchmarks/promotion.py CLONES [--write]

CLONES holds a clone of each repository in data/promotion-labels.tsv, named OWNER+NAME. The labels are line
ranges in public logs, and are model-labelled. Needs scikit-learn.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from memory_guardian import hosts
from memory_guardian.memory.layout import Role
from memory_guardian.memory.note import Note
from memory_guardian.memory.tree import file_of
from memory_guardian.promotion.features import features_of
from memory_guardian.promotion.model import MODEL_FILE, Model, chances, likeliest_category
from memory_guardian.promotion.policy import DURABLE, GENEROUS, PRECISE, assess
from memory_guardian.promotion.units import recurrence, units_of
from memory_guardian.text.dates import date_of_path

LABELS = Path(__file__).parent / "data/promotion-labels.tsv"
FOLDS = 10
STRENGTH = 0.3


@dataclass(frozen=True)
class Log:
    owner: str
    units: list
    rows: list
    #: The index of each labelled unit, with its label and language.
    labels: list


@dataclass(frozen=True)
class Result:
    score: float
    category: str
    #: Written as an open task, with a box to tick.
    is_task: bool
    label: str
    lang: str
    owner: str


def read_logs(clones):
    labelled = defaultdict(lambda: defaultdict(list))
    with LABELS.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            labelled[row["repo"], row["commit"]][row["path"]].append(row)
    for (repo, commit), logs in labelled.items():
        git = ["git", "-C", clones / repo.replace("/", "+")]
        folders = {path.partition("/")[0] for path in logs}
        names = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", commit, *folders], text=True)
        paths = {name for name in names.split("\0") if name.endswith(".md") and date_of_path(name)} | set(
            logs
        )
        shown = {
            path: subprocess.run([*git, "show", f"{commit}:{path}"], capture_output=True).stdout
            for path in paths
        }
        notes = {path: Note(path, file_of(data), Role.SESSION) for path, data in shown.items()}
        recurring = recurrence(notes.values())
        for path, rows in logs.items():
            units = units_of(notes[path], hosts.named("openclaw", lambda _: ()).boilerplate)
            at_line = {line: index for index, unit in enumerate(units) for line in unit.block.numbers}
            labels = [(at_line.get(int(row["start_line"])), row["label"], row["lang"]) for row in rows]
            usable = [label for label in labels if label[0] is not None and label[1] != "unsure"]
            yield Log(repo, units, features_of(notes[path], units, recurring), usable)


def fit(examples, owners_of):
    """Logistic regression. A word counts only if three owners use it, so that nobody's names get in."""
    vectorizer = DictVectorizer()
    rows = [{name: value for name, value in row.items() if owners_of[name] >= 3} for row, _ in examples]
    model = LogisticRegression(C=STRENGTH, max_iter=2000).fit(
        vectorizer.fit_transform(rows), [y for _, y in examples]
    )
    names = ["", *vectorizer.feature_names_]
    weights = ([bias, *own] for bias, own in zip(model.intercept_, model.coef_, strict=True))
    tables = [
        {n: round(float(w), 3) for n, w in zip(names, own, strict=True) if abs(w) >= 0.02} for own in weights
    ]
    return dict(zip(map(str, model.classes_), tables, strict=True)) if len(tables) > 1 else tables[0]


def train(logs):
    examples = [
        (log.rows[index].as_one_row(), label, log.owner) for log in logs for index, label, _ in log.labels
    ]
    owners_of = Counter(name for name, _ in {(name, owner) for row, _, owner in examples for name in row})
    durable = fit([(row, label in DURABLE) for row, label, _ in examples if label != "todo"], owners_of)
    categories = fit([(row, label) for row, label, _ in examples if label != "noise"], owners_of)
    return Model(durable, categories)


def held_out(logs):
    owners = sorted({log.owner for log in logs})
    for fold in range(FOLDS):
        unseen = set(owners[fold::FOLDS])
        model = train([log for log in logs if log.owner not in unseen])
        for log in (log for log in logs if log.owner in unseen):
            likely = chances(model, log.rows)
            for index, label, lang in log.labels:
                found = assess(log.units[index], log.rows[index], likely[index])
                category = found.category or likeliest_category(model, log.rows[index])
                is_task = found.category == "todo"
                yield Result(found.score, category, is_task, label, lang, log.owner)


def report(name, results):
    """Blocks labelled as tasks are left out, so an open task can only count against the precision."""
    results = [result for result in results if result.label != "todo"]
    truth = [result.label in DURABLE for result in results]
    scores = [result.score for result in results]
    right = sum(result.category == result.label for result in results) / sum(truth)
    suggested = ([score >= least for score in scores] for least in (PRECISE, GENEROUS))
    pairs = " | ".join(
        f"{precision_score(truth, kept):.2f}, {recall_score(truth, kept):.2f}" for kept in suggested
    )
    print(
        f"| {name} | {len({result.owner for result in results})} | {len(results):,} "
        f"| {sum(truth) / len(truth):.0%} | {roc_auc_score(truth, scores):.2f} | {pairs} | {right:.2f} |"
    )


def report_suggested(name, results):
    """What is suggested while the logs survive, with facts and open tasks apart."""
    suggested = [result for result in results if result.score >= PRECISE]
    facts = [result for result in suggested if not result.is_task and result.label != "todo"]
    tasks = [result for result in suggested if result.is_task]
    durable = sum(fact.label in DURABLE for fact in facts)
    filed = sum(fact.category == fact.label for fact in facts)
    print(
        f"| {name} | {len(facts)} | {durable} ({durable / len(facts):.2f}) "
        f"| {filed} ({filed / len(facts):.2f}) "
        f"| {sum(task.label == 'todo' for task in tasks)} of {len(tasks)} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument(
        "--write", action="store_true", help="train on every owner and write the shipped model"
    )
    options = parser.parse_args()
    logs = list(read_logs(options.clones))
    results = list(held_out(logs))
    print(
        "| Language | Owners | Blocks | Durable | AUC | Precision, "
        "recall | The same under --delete | Right category |"
    )
    report("all", results)
    report("English", [result for result in results if result.lang == "en"])
    report("Chinese", [result for result in results if result.lang == "zh"])
    report("others", [result for result in results if result.lang not in ("en", "zh")])
    print("\n| Owners | Facts suggested | Durable | Durable, in the right category | Open tasks right |")
    half = set(sorted({log.owner for log in logs})[::2])
    report_suggested("one half", [result for result in results if result.owner in half])
    report_suggested("the other", [result for result in results if result.owner not in half])
    report_suggested("all", results)
    if options.write:
        MODEL_FILE.write_text(json.dumps(asdict(train(logs)), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
