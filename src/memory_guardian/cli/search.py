"""`guardian search`."""

from typing import Annotated

import typer

from memory_guardian.api import search as searching
from memory_guardian.cli.options import Everywhere, Format, FormatOption, at_most_one, place_of
from memory_guardian.render import terminal
from memory_guardian.render.as_json import show_json
from memory_guardian.render.search import result_lines

_VERBOSE_RESULTS = 20


def search(
    context: typer.Context,
    words: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="Plain words. Nothing in them is an operator.")
    ],
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Also search by meaning. The first use builds a FAISS index.")
    ] = False,
    lost: Annotated[
        bool, typer.Option("--lost", help="Search the text that only commits and snapshots still hold.")
    ] = False,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, max=10_000, metavar="N", help="Show N results in full, ignoring the token budget."
        ),
    ] = None,
    everywhere: Everywhere = False,
    form: FormatOption = Format.TEXT,
    verbose: Annotated[
        bool,
        typer.Option("--verbose", "-v", help="More results, each with its author, source and every copy."),
    ] = False,
) -> None:
    """Search all of memory, the archive included, and any ChatGPT export."""
    at_most_one(lost=lost, semantic=semantic)
    place, query = place_of(context, everywhere=everywhere), " ".join(words)
    limit = limit or (_VERBOSE_RESULTS if verbose else None)
    found = (
        searching.search_lost(place, query, limit, lambda steps: terminal.progress(steps, "Reading history"))
        if lost
        else searching.search(
            place,
            query,
            limit,
            by_meaning=semantic,
            with_origins=verbose,
            progress=lambda batches: terminal.progress(
                batches, "Embedding batches of new blocks", at_least=4
            ),
            notify=lambda text: terminal.show([text], err=True),
        )
    )
    if form is Format.JSON:
        show_json(found)
    elif found.results:
        terminal.show(result_lines(found.results))
    else:
        terminal.show(["Nothing was found."], err=True)
