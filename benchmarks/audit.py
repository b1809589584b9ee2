"""How much of the evidence for untrue statements the audit's first brief holds, and what a model finds.

    python benchmarks/audit.py CLONES OUT

data/untrue.tsv has the model-labelled untrue statements of eight workspaces. Each brief is written to
OUT/OWNER-N.txt. Where a model that saw nothing else has answered in OUT/OWNER-N.json, that is scored too.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

from clones import checked_out, rows_of
from questions import last_day

from memory_guardian.analysis.evidence import Excerpt, words_of
from memory_guardian.api.audit import audits_at
from memory_guardian.asking.brief import answer_in
from memory_guardian.audit.answer import take
from memory_guardian.audit.ledger import Ledger
from memory_guardian.workspace.discovery import Place


def holds_evidence(memory, brief, row):
    shown = {(entry.source, " ".join(entry.text.split())[:60]) for entry in brief.entries}
    for path, first, last in re.findall(r"([^;:\s]+):(\d+)(?:-(\d+))?", row["evidence"]):
        note, lines = memory.documents.get(path), range(int(first), int(last or first) + 1)
        for block in note.structure.statements if note else ():
            text = " ".join(words_of(Excerpt(note, block)).split())[:60]
            if set(block.numbers) & set(lines) and (path, text) in shown:
                return True
    statement = memory.documents[row["path"]].lines[int(row["line"]) - 1]
    return any(entry.source == "git" and entry.text.split()[0] in statement for entry in brief.entries)


def measure(folder, rows, out):
    audit = audits_at(Place(folder, last_day(folder), folder))[0]  # the labels leave out nested memories
    memory, briefs, ledger = audit.evidence, list(audit.briefs()), Ledger()
    counts = Counter(untrue=len(rows), briefs=len(briefs))
    counts["with evidence"] = sum(holds_evidence(memory, briefs[0], row) for row in rows)
    for number, brief in enumerate(briefs, 1):
        Path(f"{out}-{number}.txt").write_text(brief.text)
        if (file := Path(f"{out}-{number}.json")).exists():
            counts["rejected"] += len(
                take(memory, brief.entries, answer_in(file.read_text(), "wrong"), ledger)
            )
    named = [(one.path, one.block_in(memory.documents[one.path]).numbers) for one in ledger.verdicts]
    hits = [[row["path"] == path and int(row["line"]) in lines for row in rows] for path, lines in named]
    counts.update(named=len(named), right=sum(map(any, hits)), found=sum(map(any, zip(*hits, strict=True))))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("out", type=Path)
    given, labels, total = parser.parse_args(), defaultdict(list), Counter()
    commits = {row["repo"]: row["commit"] for row in rows_of("workspaces.tsv")}
    for row in rows_of("untrue.tsv"):
        labels[row["repo"], row["dir"]] += [row] if row["path"] else []
    given.out.mkdir(parents=True, exist_ok=True)
    for (repo, inner), rows in labels.items():
        with checked_out(given.clones, {"repo": repo, "commit": commits[repo], "dir": inner}) as folder:
            counts = measure(folder, rows, given.out / repo.partition("/")[0])
        print(repo, dict(counts))
        total.update(counts)
    print("All", dict(total))


if __name__ == "__main__":
    main()
