"""Signs that memory has outgrown plain files, each with the command that helps."""

import re
from dataclasses import dataclass

from memory_guardian.analysis.links import Links
from memory_guardian.memory.layout import Role
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note

_FAISS = "guardian search --semantic QUERY"
_NEO4J = "Consider Neo4j: guardian graph --format cypher"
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
    """Return every migration trigger, whether or not it has fired."""
    limits, notes = memory.config.migration, memory.notes.values()
    archive = [note for note in notes if note.role is Role.ARCHIVE]
    permanent = [note for note in notes if note.role is Role.PERMANENT and note.path != memory.layout.main]

    def for_search(name: str, value: int, limit: int, advice: str) -> Trigger:
        fired = value > limit
        return Trigger(
            name, value, limit, fired, f"{advice}: {_FAISS}", fired and memory.has_semantic_index()
        )

    lines, links = sum(note.line_count for note in permanent), _links_between_batches(memory, archive)
    return (
        for_search("permanent-lines", lines, limits.permanent_lines, "Move to FAISS"),
        for_search(
            "value-stack-items",
            sum(map(_value_stack_items, archive)),
            limits.value_stack_items,
            "Add embeddings",
        ),
        for_search("chatgpt-export", chatgpt_exports, 0, "FAISS is needed"),
        Trigger("cross-batch-links", links, limits.batch_links, links > limits.batch_links, _NEO4J),
    )


def _value_stack_items(note: Note) -> int:
    """Count the list items and table rows in a note or a section that is named "value stack"."""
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
        """Return a path's batch: the top-level folder or note of the archive that it belongs to."""
        return path.removeprefix(memory.layout.archive + "/").partition("/")[0]

    links, archived = memory.view(Links), {note.path for note in archive}
    pairs = {
        (note.path, *targets) for note in archive for _, targets in links.edges(note) if len(targets) == 1
    }
    return sum(target in archived and batch(source) != batch(target) for source, target in pairs)
