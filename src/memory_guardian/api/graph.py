"""`graph`: the notes of every memory at a place, and their references."""

from dataclasses import replace

from memory_guardian.analysis.graph import Graph, Node, graph_of
from memory_guardian.api.places import memories_at
from memory_guardian.workspace import usage
from memory_guardian.workspace.discovery import Place


def graph_at(place: Place) -> Graph:
    nodes, edges = list[Node](), list[tuple[str, str]]()
    for workspace in memories_at(place):
        graph, shown = graph_of(workspace.on_disk(), usage.all_reads(workspace)), workspace.shown
        nodes += (replace(node, path=shown(node.path)) for node in graph.nodes)
        edges += ((shown(source), shown(target)) for source, target in graph.edges)
    return Graph(tuple(nodes), tuple(edges))
