"""Sort facts under a few shared headings that name their subjects."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass

from memory_guardian.memory.note import Note
from memory_guardian.text import words
from memory_guardian.text.names import first_words, subject_of, undated

#: A heading costs two lines, so a group gets one only if it has at least this many lines.
_FEWEST_LINES = 7
_ROUTINE_TIMES = 10
#: Words that say when something happened or what kind of text follows, but not what it is about.
_NO_SUBJECT = words.terms(
    words.plain(
        """notes memory daily log session summary today yesterday morning afternoon evening
        night overnight late early update key important main new decisions lessons
        learned learnings insights findings status progress done completed work
        tasks todo next steps open pending still context details results actions
        taken events activity things happened misc other general plans items facts
        takeaways monday tuesday wednesday thursday friday saturday sunday utc gmt
        est pst cet am pm et pt continued part issue fix use need now one get make
        first like only day time file user analysis root cause critical priority bug
        problem solution found made highlights recommendations observations
        immediate why how blockers state check build changes overview current final
        minor major quick full report review test run error discovery 今日 工作 记录 日志 总结
        重要 完成 事项 经验 教训 决策 待办 备注 状态 上午 下午 晚上 笔记 问题 原因 解决 方案 结果"""
    )
)
_WORD = re.compile(r"[^\W\d_][\w-]{2,30}")


@dataclass(frozen=True)
class Fact:
    """Text to keep, word for word, with what it needs in order to be understood away from its log."""

    text: str
    #: "item", "paragraph", "table", "code" or "quote".
    kind: str
    #: What the headings above it were about, if anything.
    subject: str
    lead_in: str
    #: The suffix that gives its source and date.
    mark: str
    #: The lines that say where its reference-style links lead.
    definitions: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return self.text.count("\n") + 1


def subject_among(headings: Sequence[str], routine: Container[str] = ()) -> str:
    """Return the innermost heading that names a subject, without its date and time, or "".

    Headings whose subject is in `routine` are part of the logs' template, and are skipped.
    """
    for heading in reversed(headings):
        if subject_of(heading) not in routine and names_a_subject(heading):
            return first_words(undated(heading), 70)
    return ""


def names_a_subject(heading: str) -> bool:
    """Whether a heading says what its text is about, which "Notes" or "Morning update" does not."""
    return bool(words.terms(re.sub(r"\d", "", subject_of(heading))) - _NO_SUBJECT)


def routine_subjects(logs: Iterable[Note]) -> set[str]:
    """Return the heading subjects that recur throughout the logs, such as a daily "Platform checks"."""
    titles = Counter(heading.title for note in logs for heading in note.structure.headings)
    subjects: Counter[str] = Counter()
    for title, times in titles.items():
        subjects[subject_of(title)] += times
    return {subject for subject, times in subjects.items() if times >= _ROUTINE_TIMES}


def by_subject(facts: Sequence[Fact], headings: Collection[str]) -> dict[str, list[Fact]]:
    """Group the facts by heading. Facts that fit no large enough group go under "".

    A fact goes under its own subject if that is already in `headings`, or if enough other facts share it. The
    rest are grouped by a word that many of their subjects share.
    """
    existing = {subject_of(heading): heading for heading in headings}
    own: dict[str, list[Fact]] = {}
    for fact in facts:
        own.setdefault(subject_of(fact.subject), []).append(fact)
    groups: dict[str, list[Fact]] = {}
    loose = []
    for key, same in own.items():
        if key and (key in existing or _size(same) >= _FEWEST_LINES):
            groups[existing.get(key, same[0].subject)] = same
        else:
            loose += same
    placed: set[int] = set()
    for word, holders in shared_words(loose).items():
        waiting = [index for index in holders if index not in placed]
        gathered = [loose[index] for index in waiting]
        if gathered and (subject_of(word) in existing or _size(gathered) >= _FEWEST_LINES):
            groups.setdefault(existing.get(subject_of(word), word), []).extend(gathered)
            placed.update(waiting)
    rest = [fact for index, fact in enumerate(loose) if index not in placed]
    return groups | ({"": rest} if rest else {})


def shared_words(facts: Sequence[Fact]) -> dict[str, list[int]]:
    """The words that could name a subject, the most common first, each with the facts that are about it.

    They come from a fact's subject or, where it has none, from the names in its text.
    """
    holders: dict[str, list[int]] = {}
    spelling: dict[str, str] = {}
    for index, fact in enumerate(facts):
        found = _WORD.findall(fact.subject) or [
            word for word in _WORD.findall(fact.text[:300])[1:] if word[0].isupper()
        ]
        for word in dict.fromkeys(found):
            if (terms := words.terms(words.plain(word))) - _NO_SUBJECT and not word.endswith(("ed", "ly")):
                key = " ".join(sorted(terms))
                spelling.setdefault(key, word[0].upper() + word[1:])
                holders.setdefault(key, []).append(index)
    return {
        spelling[key]: list(dict.fromkeys(holders[key]))
        for key in sorted(holders, key=lambda key: -len(holders[key]))
    }


def _size(facts: Iterable[Fact]) -> int:
    return sum(fact.size for fact in facts)
