"""Notes and the references between them, as a graph."""

from dataclasses import dataclass

from memory_guardian.analysis import decay
from memory_guardian.analysis.links import Links
from memory_guardian.memory.memory import Memory
from memory_guardian.text.secrets import mask


@dataclass(frozen=True)
class Node:
    path: str
    title: str
    role: str
    weight: float


@dataclass(frozen=True)
class Graph:
    nodes: tuple[Node, ...]
    #: Pairs of paths: the first refers to the second.
    edges: tuple[tuple[str, str], ...]


def graph_of(memory: Memory, reads: decay.Reads) -> Graph:
    """The notes as nodes, and an edge for each reference from one to another."""
    links, nodes, edges = memory.view(Links), [], set()
    for path, note in memory.notes.items():
        days = (memory.today - decay.last_use(memory, note, reads)[0].date()).days
        nodes.append(
            Node(
                path,
                mask(note.title, note.secrets),
                note.role,
                round(decay.weight_of(path, days, memory.config), 4),
            )
        )
        # A log that names a folder has not linked to each note in it.
        named = (targets for _, targets in links.edges(note) if len(targets) == 1 or note.is_long_term)
        edges |= {
            (path, target)
            for targets in named
            for target in targets
            if target in memory.notes and target != path
        }
    return Graph(tuple(nodes), tuple(sorted(edges)))
