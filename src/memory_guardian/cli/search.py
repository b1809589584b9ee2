"""`guardian search`."""

from typing import Annotated

import typer

from memory_guardian.cli.options import Format, FormatOption, Verbose, workspace_of
from memory_guardian.model.errors import GuardianError


def search(
    context: typer.Context,
    words: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="Plain words. Nothing in them is an operator.")
    ],
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Also search by meaning. The first use builds a FAISS index.")
    ] = False,
    limit: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, metavar="N", help="This many whole results, whatever the budget."),
    ] = None,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Search all three layers, and a ChatGPT export."""
    from memory_guardian.model.wording import place
    from memory_guardian.render import as_json, terminal
    from memory_guardian.search import embedding, ranking

    def notify(text: str) -> None:
        terminal.show([text], err=True)

    query = " ".join(words).encode(errors="replace").decode()
    if not query.strip():
        raise GuardianError("The query is empty.", 'Give some words: guardian search "backup schedule"')
    workspace = workspace_of(context)
    if semantic:
        embedding.require_extra()
    by_meaning = semantic or (workspace.semantic_index.exists() and embedding.is_available())
    results = ranking.search(
        workspace,
        query,
        limit or (20 if verbose else None),
        by_meaning=by_meaning,
        progress=lambda batches: terminal.progress(batches, "Embedding batches of new blocks", at_least=4),
        notify=notify,
    )
    if form is Format.JSON:
        return as_json.show_json({"results": results, "semantic": by_meaning})
    for result in results:
        title = [
            terminal.Styled(place(result.path, result.line), "cyan"),
            terminal.Styled(f"  {result.date or ''}  {result.heading}", "dim"),
        ]
        terminal.show([title, *(f"  {line}" for line in result.text.split("\n"))])
    return None if results else notify("Nothing was found.")
