"""Signs that memory has outgrown plain files, each with the command that helps."""

import re
from dataclasses import dataclass

from memory_guardian.model.layout import Role
from memory_guardian.model.links import Links
from memory_guardian.model.memory import Memory
from memory_guardian.model.note import Note

_FAISS = "guardian search --semantic QUERY"
_VALUE_STACK = re.compile(r"(?i)value[-_ ]?stack")


@dataclass(frozen=True)
class Trigger:
    trigger: str
    value: int
    limit: int
    fired: bool
    action: str
    #: True once the action has been taken.
    handled: bool = False


def triggers(memory: Memory, chatgpt_exports: int) -> tuple[Trigger, ...]:
    archive = [note for note in memory.notes.values() if note.role is Role.ARCHIVE]
    permanent = sum(
        n.line_count
        for n in memory.notes.values()
        if n.role is Role.PERMANENT and n.path != memory.layout.main
    )
    limit, indexed = memory.config.whole, memory.has_semantic_index()
    rows = (
        (
            "permanent-lines",
            permanent,
            limit("migration.permanent_lines"),
            f"Move to FAISS: {_FAISS}",
            indexed,
        ),
        (
            "value-stack-items",
            sum(map(_value_stack_items, archive)),
            limit("migration.value_stack_items"),
            f"Add embeddings: {_FAISS}",
            indexed,
        ),
        ("chatgpt-export", chatgpt_exports, 0, f"FAISS is needed: {_FAISS}", indexed),
        (
            "cross-batch-links",
            _links_between_batches(memory, archive),
            limit("migration.batch_links"),
            "Consider Neo4j: guardian graph --format cypher",
            False,
        ),
    )
    return tuple(
        Trigger(name, value, most, value > most, action, done and value > most)
        for name, value, most, action, done in rows
    )


def _value_stack_items(note: Note) -> int:
    """List items and table rows in a note, or under a heading, that is called a value stack."""
    if not _VALUE_STACK.search(f"{note.path} {note.text}"):
        return 0
    rows = (statement for statement in note.structure.statements if statement.kind == "row")
    items = (*rows, *(block for block in note.structure.blocks if block.kind == "item"))
    return sum(
        any(_VALUE_STACK.search(name) for name in (note.path, *(h.title for h in item.headings)))
        for item in items
    )


def _links_between_batches(memory: Memory, archive: list[Note]) -> int:
    def batch(path: str) -> str:
        """A batch is a folder directly in the archive, or a note that lies there by itself."""
        return path.removeprefix(memory.layout.archive + "/").partition("/")[0]

    links, archived = memory.view(Links), {note.path for note in archive}
    pairs = {
        (note.path, *targets) for note in archive for _, targets in links.edges(note) if len(targets) == 1
    }
    return sum(target in archived and batch(source) != batch(target) for source, target in pairs)
