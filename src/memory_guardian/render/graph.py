"""The graph of notes as Mermaid, GraphML or Cypher. Titles are escaped, so none is read as syntax."""

import re
from collections.abc import Iterator
from xml.sax.saxutils import escape, quoteattr

from memory_guardian.analysis.graph import Graph

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def mermaid(graph: Graph) -> Iterator[str]:
    """Yield the graph as a Mermaid flowchart."""
    names = {node.path: f"n{index}" for index, node in enumerate(graph.nodes)}
    yield "flowchart LR"
    for node in graph.nodes:
        title, path = (
            re.sub(r"[^\w .,/-]", lambda m: f"#{ord(m[0])};", " ".join(_clean(text).split()))
            for text in (node.title, node.path)
        )
        yield f'  {names[node.path]}["{title}<br/>{path}<br/>{node.role}, weight {node.weight:.2f}"]'
    yield from (f"  {names[source]} --> {names[target]}" for source, target in graph.edges)


def graphml(graph: Graph) -> Iterator[str]:
    """Yield the graph as GraphML."""
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    keys = {"path": "string", "title": "string", "role": "string", "weight": "double"}
    yield from (
        f'  <key id="{key}" for="node" attr.name="{key}" attr.type="{kind}"/>' for key, kind in keys.items()
    )
    yield '  <graph edgedefault="directed">'
    for node in graph.nodes:
        data = "".join(f'<data key="{key}">{escape(_clean(str(getattr(node, key))))}</data>' for key in keys)
        yield _ascii(f"    <node id={quoteattr(_clean(node.path))}>{data}</node>")
    for source, target in graph.edges:
        yield _ascii(f"    <edge source={quoteattr(_clean(source))} target={quoteattr(_clean(target))}/>")
    yield from ("  </graph>", "</graphml>")


def cypher(graph: Graph) -> Iterator[str]:
    """Yield the graph as Cypher statements that are safe to load twice."""
    for node in graph.nodes:
        values = f"n.title = {_string(node.title)}, n.role = '{node.role}', n.weight = {node.weight:.4f}"
        yield f"MERGE (n:Note {{path: {_string(node.path)}}}) SET {values};"
    for source, target in graph.edges:
        ends = f"(a:Note {{path: {_string(source)}}}), (b:Note {{path: {_string(target)}}})"
        yield f"MATCH {ends} MERGE (a)-[:REFERS_TO]->(b);"


def _clean(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _ascii(xml: str) -> str:
    return xml.encode("ascii", "xmlcharrefreplace").decode()


def _string(text: str) -> str:
    """Return the text as a Cypher string expression.

    Neo4j expands a backslash followed by u before it parses, so that pair is split over two literals.
    """
    escaped = _clean(text).replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n")
    return "'" + escaped.replace("\\\\u", "\\\\' + 'u") + "'"
