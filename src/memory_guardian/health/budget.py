"""What memory costs in the context window, against its targets."""

from dataclasses import dataclass

from memory_guardian.model.memory import Memory
from memory_guardian.model.words import estimate_tokens


@dataclass(frozen=True)
class BudgetLine:
    component: str
    #: An estimate. The system prompt and search are taken at their targets.
    tokens: int
    target: int


def context_budget(memory: Memory) -> tuple[BudgetLine, ...]:
    system, index, session, search = (
        memory.config.whole(f"budget.{key}") for key in ("system_prompt", "index", "session", "search")
    )
    main = memory.notes.get(memory.layout.main)
    todays = [note for note in memory.sessions if memory.date_of(note) == memory.today]
    return (
        BudgetLine("system prompt", system, system),
        BudgetLine("MEMORY.md", estimate_tokens(main.text) if main else 0, index),
        BudgetLine("today's session", sum(estimate_tokens(note.text) for note in todays), session),
        BudgetLine("search", search, search),
    )
