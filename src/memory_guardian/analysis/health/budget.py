"""What memory costs in the context window, against its targets."""

from dataclasses import dataclass

from memory_guardian.analysis.loaded import loaded_files
from memory_guardian.memory.memory import Memory
from memory_guardian.text.words import estimate_tokens


@dataclass(frozen=True)
class BudgetLine:
    component: str
    #: An estimate. The system prompt and search results are assumed to equal their targets.
    tokens: int
    target: int


def context_budget(memory: Memory) -> tuple[BudgetLine, ...]:
    """Each part of the context that memory fills, with its target."""
    budget, main = memory.config.budget, memory.notes.get(memory.layout.main)
    todays = [note for note in memory.sessions if memory.date_of(note) == memory.today]
    others = sum(estimate_tokens(note.text) for note in memory.view(loaded_files) if note is not main)
    return (
        BudgetLine("system prompt", budget.system_prompt, budget.system_prompt),
        BudgetLine("MEMORY.md", estimate_tokens(main.text) if main else 0, budget.index),
        BudgetLine("today's session", sum(estimate_tokens(note.text) for note in todays), budget.session),
        BudgetLine("search", budget.search, budget.search),
        *([BudgetLine("other loaded files", others, budget.system_prompt)] if others else []),
    )
