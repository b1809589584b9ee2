"""Write promoted facts compactly: one line each, with its source and date, under headings that they share."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from memory_guardian import shell
from memory_guardian.edits.draft import Draft
from memory_guardian.edits.relink import link_to
from memory_guardian.edits.subjects import Fact, by_subject, shared_words
from memory_guardian.errors import GuardianError
from memory_guardian.text import words
from memory_guardian.text.markdown import LIST_ITEM, closed
from memory_guardian.text.names import slug, subject_of
from memory_guardian.text.splice import Edit
from memory_guardian.text.wording import without_list_mark

VARIOUS = "On various subjects"
_NESTED_FROM = 4
#: The lines taken by a note's title, a blank line and a section heading.
_OPENING_LINES = 3


def write_facts(draft: Draft, destination: str, title: str, facts: Sequence[Fact]) -> None:
    """Add the facts to their destination note.

    If it would grow too long, whole subjects go to notes next to it, which are filled in turn.
    """
    limit = draft.start.config.limits.file_lines
    family = [note for note in draft.memory.long_term if destination in (note.path, note.family)]
    homes = {
        h.title: note.path
        for note in family
        for h in note.structure.headings
        if h.level == 2 and h.title != VARIOUS
    }
    groups = {heading: (own, _lines(heading, own)) for heading, own in by_subject(facts, homes).items()}
    room = {note.path: limit - note.line_count for note in family}
    room.setdefault(destination, limit - 1)
    # Place the smallest groups first, so that any overflow is large enough for a note of its own.
    overflow, staying = list[Fact](), dict[str, dict[str, list[str]]]()
    for heading, (own, lines) in sorted(groups.items(), key=lambda pair: (bool(pair[0]), len(pair[1][1]))):
        choices = (homes.get(heading, destination), destination, *room)
        if home := next((path for path in choices if len(lines) + 3 <= room[path]), ""):
            room[home] -= len(lines) + 2
            staying.setdefault(home, {})[heading] = lines
        else:
            overflow += own
    for home, sections in staying.items():
        _add(draft, home, title, sections)
    for chunk in _chunks(overflow, max(1, limit - _OPENING_LINES) * 2 // 3) if overflow else ():
        _write_beside(draft, destination, title, chunk)


def _add(draft: Draft, path: str, title: str, sections: Mapping[str, Sequence[str]]) -> None:
    """Append each list of lines to its section, creating the section if it is missing."""
    if draft.note(path).why_unreadable:
        raise GuardianError(
            f"{path} {draft.note(path).why_unreadable}, so nothing can be added to it.",
            f"Try: guardian recover {shell.quote(path)}",
        )
    if not draft.note(path).text.strip():
        draft.append(path, [f"# {title}"])
    note = draft.note(path)
    ends = {"": len(note.lines)} if len(note.lines) == 1 else {}
    for block in note.structure.blocks:
        under = [heading.title for heading in block.headings if heading.level > 1]
        if len(under) == 1 or (not under and block.line in note.promoted_lines):
            ends["".join(under)] = block.end_line
    edits, new = [], []
    for heading, lines in sections.items():
        name = heading if heading or "" in ends else VARIOUS
        if name in ends:
            follows_list = lines[0].startswith("- ") and not note.lines[ends[name] - 1].startswith(
                ("|", "<!--", "`")
            )
            edits.append(Edit(ends[name], ends[name], lines if follows_list else ["", *lines]))
        else:
            new += ["", f"## {name}", *lines]
    draft.edit(path, edits, "facts added")
    if new:
        draft.append(path, new[1:], gap=True)


def _write_beside(draft: Draft, destination: str, title: str, facts: Sequence[Fact]) -> None:
    """Write these facts to a new note, named after their largest subject or their most common words."""
    groups, stem = by_subject(facts, ()), posixpath.splitext(destination)[0]
    names = [
        *sorted(groups, key=lambda heading: -len(groups[heading])),
        *list(shared_words(facts))[:8],
        "more",
    ]
    paths = [f"{stem}-{name}.md" for name in (slug(words.plain(name)) for name in names) if name]
    path = next(filter(draft.is_free, paths), None) or draft.free_path(paths[0])
    draft.protect_like(destination, path)
    draft.append(
        path,
        [f"Part of [{title}]({link_to(destination, path)})." if draft.file(destination) else f"# {title}"],
    )
    for heading, own in groups.items():
        draft.append(path, [f"## {heading or VARIOUS}", *_lines(heading, own)], "facts added", gap=True)


def _chunks(facts: Sequence[Fact], room: int) -> Iterator[list[Fact]]:
    chunk: list[Fact] = []
    for fact in facts:
        if chunk and sum(other.size for other in chunk) + fact.size > room:
            yield chunk
            chunk = []
        chunk.append(fact)
    yield chunk


def _lines(heading: str, facts: Sequence[Fact]) -> list[str]:
    """Format the facts as a list, each after its lead-in and any subject that differs from the heading."""

    def context(fact: Fact) -> str:
        subject = "" if subject_of(fact.subject) == subject_of(heading) else fact.subject
        return " ".join(filter(None, (subject and f"{subject}:", " ".join(fact.lead_in.split()))))

    lines: list[str] = []
    for lead, group in groupby(facts, key=context):
        same = list(group)
        listed = [fact for fact in same if fact.kind not in ("code", "table")]
        # Give the lead-in its own line only if several facts share it.
        if lead and len(listed) >= _NESTED_FROM:
            lines += [f"- {lead}", *(f"  {line}".rstrip() for fact in listed for line in _item(fact, ""))]
        else:
            lines += [line for fact in listed for line in _item(fact, lead)]
        for fact in (fact for fact in same if fact not in listed):
            lines += [
                f"- {lead or 'As logged:'} {fact.mark}",
                *([""] if fact.kind == "table" else []),
                *closed(fact.text.split("\n")),
                "",
            ]
    if definitions := list(dict.fromkeys(line for fact in facts for line in fact.definitions)):
        lines += ["", *definitions]
    return lines[:-1] if lines and not lines[-1] else lines


def _item(fact: Fact, lead: str) -> list[str]:
    """Format a fact as a list item that ends with its source mark. A task's checkbox stays in front."""
    first, *rest = fact.text.split("\n")
    text = without_list_mark(first) if fact.kind == "item" else first
    box = text[:4] if text.startswith(("[ ] ", "[x] ")) else ""
    lines = [f"- {box}{lead}{lead and ' '}{text.removeprefix(box)}", *rest]
    has_children = any(
        LIST_ITEM.match(line) or line.lstrip().startswith(("```", "~~~", "|")) for line in rest
    )
    marked = 0 if has_children else len(lines) - 1
    lines[marked] = f"{lines[marked].rstrip()} {fact.mark}"
    return lines
