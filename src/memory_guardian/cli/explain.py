"""`guardian explain`."""

from typing import Annotated

import typer

from memory_guardian.cli.options import Format, FormatOption, Verbose, complete_rule
from memory_guardian.render import as_json, terminal
from memory_guardian.rules import RULES, rule_named


def explain(
    rule: Annotated[
        str | None, typer.Argument(metavar="[RULE]", autocompletion=complete_rule, show_default=False)
    ] = None,
    form: FormatOption = Format.TEXT,
    verbose: Verbose = False,
) -> None:
    """Say what a rule finds, why it matters and how to fix it. Without a rule, list them."""

    rules = [rule_named(rule)] if rule else list(RULES.values())
    if form is Format.JSON:
        as_json.show_json(
            {"rules": [{"id": r.id, "kind": r.kind, "explanation": r.explanation} for r in rules]}
        )
    elif rule or verbose:
        for one in rules:
            paragraphs = (terminal.wrap(paragraph, 0) for paragraph in one.explanation.split("\n\n"))
            terminal.show(
                [
                    terminal.Styled(f"{one.id} ({one.kind})", "bold"),
                    *(line for lines in paragraphs for line in ("", *lines)),
                ]
            )
    else:
        terminal.show(terminal.table([[one.id, one.kind, one.summary] for one in rules], "lll", indent=0))
