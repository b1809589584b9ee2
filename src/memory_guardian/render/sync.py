"""What `sync` did, or would do, as text."""

from collections.abc import Iterator

from memory_guardian import shell
from memory_guardian.api.sync import SyncReport
from memory_guardian.api.sync_members import Reason
from memory_guardian.render.terminal import Line, Styled
from memory_guardian.text import wording

_FAULTS = {
    "secret": "it holds a credential",
    "lost-content": "it has lost text, which may be an accident",
    "conflict-marker": "it has conflict markers",
    "unreadable": "it cannot be read",
}
_LEFT_OUT = {
    Reason.IN_A_REPOSITORY: "is in a git repository of its own. Pull and push there: {folder}",
    Reason.UNNAMED: "has no remote URL. Name it, on every machine: guardian -C {folder} sync --name NAME",
    Reason.PROJECT_GONE: "belongs to a project that has moved or gone. See: guardian -C {folder} check",
    Reason.GENERATED: "is written by its host alone, so it is not synced.",
}


def sync_lines(report: SyncReport, *, verbose: bool) -> Iterator[Line]:
    """A line for each memory that changes, then whatever needs a person."""
    verbs = ("sent", "received") if report.applied else ("would send", "would receive")
    for memory in report.memories:
        for verb, paths in zip(verbs, (memory.sent, memory.received), strict=True):
            if paths:
                listed = wording.listed(paths, len(paths) if verbose else 4)
                yield [Styled(memory.name, "bold"), f": {verb} {wording.count(len(paths), 'note')}: {listed}"]
        if memory.conflicts:
            yield Styled(
                f"{memory.name}: two machines changed the same text in {wording.listed(memory.conflicts)}.",
                "yellow",
            )
            folder = shell.quote(str(memory.folder))
            yield f"  This machine's text stays, and the other is kept. See: guardian -C {folder} check"
        for held in memory.held:
            yield Styled(f"{memory.name}: {held.path} is not synced, because {_FAULTS[held.rule]}.", "yellow")
            yield f"  Run: {held.command}"
    for one in report.left_out:
        yield f"{one.name} {_LEFT_OUT[one.reason].format(folder=shell.quote(str(one.folder)))}"
    if report.waiting:
        yield f"Not on this machine yet: {wording.listed(report.waiting, 5)}."
        yield "  Once a project is here, start the agent or run `guardian sync` in its folder."
    yield from (Styled(failure, "red") for failure in report.failures)
    if report.way_back:
        yield f"To take back what was received: {report.way_back}"
    elif not any(memory.sent or memory.received or memory.held for memory in report.memories):
        count = wording.count(len(report.memories), "memory is", "memories are")
        yield f"{count} up to date." if report.memories else "There is no memory to sync."
