"""Gather the evidence for a batch of statements, most relevant first."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache, partial
from itertools import groupby, zip_longest

from memory_guardian.analysis.departed import departed_paths, what_happened
from memory_guardian.analysis.evidence import SAYS_IT_CHANGED, EvidenceIndex, Excerpt, day_of, words_of
from memory_guardian.analysis.links import Links
from memory_guardian.audit.ledger import Entry
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.text import words
from memory_guardian.text.dates import date_of_path

#: How many matches each statement gets from logs, from other notes, and from the note that it links to.
_FROM_LOGS, _FROM_NOTES, _FROM_LINKED = 3, 2, 3
#: Evidence may be this much older than a dated statement.
_SLACK = timedelta(days=2)
#: Each further match of a statement is weighted by this factor, relative to the one before.
_LATER_MATCH = 0.6
#: Evidence from today counts double, and that bonus halves every this many days.
_HALF_LIFE_DAYS = 14
_NAME = re.compile(r"`([A-Za-z_]\w{2,}?(?:[a-z][A-Z]|_\w)\w*)(?:\(\))?`")


def matching(memory: Memory, statements: Sequence[Excerpt]) -> list[Excerpt]:
    """Return each statement's best matches elsewhere, and the best lines of notes that an index links to."""
    own, worth = {(note, block.line) for note, block in statements}, Counter[Excerpt]()
    days = cache(partial(day_of, memory))
    newest = max(filter(None, (date_of_path(note.path) for note in memory.sessions)), default=memory.today)
    for statement in statements:
        written, left = days(statement), {True: _FROM_NOTES, False: _FROM_LOGS}
        text, best = words_of(statement), dict[Excerpt, float]()
        for passage, score in memory.view(EvidenceIndex).matches(text, statement.block.heading):
            day, is_note = days(passage), passage.note.is_long_term or passage.note.role is Role.INSTRUCTIONS
            if (
                (passage.note, passage.block.line) in own
                or not left[is_note]
                or (written and day and day < written - _SLACK)
            ):
                continue
            left[is_note] -= 1
            age = max(0, (newest - day).days) if day else _HALF_LIFE_DAYS
            best[passage] = score * (1 + 2 ** (-age / _HALF_LIFE_DAYS))
            if not any(left.values()):
                break
        # A long statement matches more words, without being more likely to be wrong.
        size = math.sqrt(max(4, len(words.terms(words.plain(text)))))
        for rank, passage in enumerate(sorted(best, key=lambda passage: -best[passage])):
            worth[passage] = max(worth[passage], round(100 * best[passage] * _LATER_MATCH**rank / size))
    linked = zip_longest(*(_linked(memory, statement) for statement in statements))
    ranked = [passage for passage, _ in worth.most_common()]
    turns = zip_longest(ranked, (passage for turn in linked for passage in turn if passage))
    return list(dict.fromkeys(passage for turn in turns for passage in turn if passage))


def newest_logs(memory: Memory) -> Iterator[Excerpt]:
    """Yield the log passages that report a change, newest log first."""
    for note in sorted(memory.sessions, key=memory.age_of):
        numbers = (n for n, line in enumerate(note.lines, 1) if SAYS_IT_CHANGED.search(line))
        yield from filter(None, (memory.view(EvidenceIndex).passage_at(note, number) for number in numbers))


def from_git(memory: Memory, statements: Sequence[Excerpt]) -> list[Entry]:
    """Return git's evidence on paths and code names that the statements mention and that no longer exist."""
    gone = dict(pair for one in statements for pair in departed_paths(memory, words_of(one)))
    found = [Entry("git", what_happened(path, one), str(one.day)) for path, one in gone.items()]
    for note, own in groupby(statements, key=lambda statement: statement.note):
        names = {name for statement in own for name in _NAME.findall(words_of(statement))}
        if not memory.layout.is_agents_workspace:
            departed = memory.tree.history.departed_names(note.path, names)
            found += (Entry("git", f"{name} is no longer anywhere in the code") for name in departed)
    return found


def _linked(memory: Memory, statement: Excerpt) -> list[Excerpt]:
    """Return the passages of an index entry's note that share the most terms with it, or report a change."""
    note, block = statement
    edges = memory.view(Links).edges(note) if note.role is Role.INDEX else []
    paths = {path for r, own in edges if r.line in block.numbers and len(own) == 1 for path in own}
    terms = words.terms(words.plain(words_of(statement)))

    def worth(passage: Excerpt) -> float:
        text = words_of(passage)
        return len(terms & words.terms(words.plain(text))) + (2 if SAYS_IT_CHANGED.search(text) else 0)

    targets = (memory.notes[path] for path in sorted(paths) if path in memory.notes)
    passages = (
        memory.view(EvidenceIndex).passage_at(t, b.line) for t in targets for b in t.structure.statements
    )
    return sorted(filter(None, passages), key=worth, reverse=True)[:_FROM_LINKED]
