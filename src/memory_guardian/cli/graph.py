"""`guardian graph`."""

from enum import StrEnum
from typing import Annotated

import typer

from memory_guardian.api.graph import graph_at
from memory_guardian.cli.options import Folder, Verbose, place_of
from memory_guardian.render import as_json, terminal
from memory_guardian.render.graph import cypher, graphml, mermaid

_MERMAID_EDGES, _MERMAID_CHARS = 500, 50_000


class GraphFormat(StrEnum):
    MERMAID = "mermaid"
    GRAPHML = "graphml"
    CYPHER = "cypher"
    JSON = "json"


def graph(
    context: typer.Context,
    folder: Folder = None,
    form: Annotated[
        GraphFormat, typer.Option("--format", case_sensitive=False, help="What to export.")
    ] = GraphFormat.MERMAID,
    verbose: Verbose = False,
) -> None:
    """Export the notes and their references, with each note's role and decay weight."""

    found = graph_at(place_of(context, folder))
    if form is GraphFormat.JSON:
        as_json.show_json(found)
    else:
        write = {GraphFormat.MERMAID: mermaid, GraphFormat.GRAPHML: graphml, GraphFormat.CYPHER: cypher}[form]
        terminal.write(text := "".join(f"{line}\n" for line in write(found)))
        if form is GraphFormat.MERMAID and (len(found.edges) > _MERMAID_EDGES or len(text) > _MERMAID_CHARS):
            warning = (
                f"Warning: Mermaid draws at most {_MERMAID_EDGES} edges and {_MERMAID_CHARS:,} characters."
            )
            terminal.show([warning, "Use --format graphml, or raise its maxEdges and maxTextSize."], err=True)
    if verbose:
        terminal.show([f"{len(found.nodes):,} notes, {len(found.edges):,} references"], err=True)
