"""A session is older than `limits.stale_days` (7) and has not been reviewed.

Decisions that stay in old logs are as good as forgotten. A session's date comes from its name or path, then
its frontmatter, then git's author date, and only for an untracked file from its modification time. A session
that was reviewed and kept is not reported again until it changes.

Fix: `guardian promote` saves its durable facts. `guardian fix` moves the session to the archive, where
`promote` still offers it. A log that the host still reads by its path stays: for OpenClaw, those of the last
30 days. A log that a script in the workspace refers to moves only with `--select stale-session`.
"""

from collections.abc import Iterator, Sequence

from memory_guardian.analysis.health.sessions import archivable
from memory_guardian.analysis.moves import why_unprotected
from memory_guardian.edits.archive import archive_unreviewed
from memory_guardian.edits.draft import Draft
from memory_guardian.memory.findings import Finding, Severity, guardian
from memory_guardian.memory.memory import Memory
from memory_guardian.memory.note import Note

FIX = "move to the archive, where `promote` still offers them"


def find(memory: Memory) -> Iterator[Finding]:
    limit, scripts = memory.config.limits.stale_days, memory.view(archivable)
    for note in memory.stale_sessions():
        if not memory.is_reviewed(note):
            yield Finding(
                "stale-session",
                Severity.WARNING,
                note.path,
                f"{memory.age_of(note):,} days old, limit {limit}",
                "Save it as UTF-8 so that it can be reviewed, or archive it"
                if note.flaw
                else f"{_why_it_stays(memory, note)}Save the durable facts",
                remedy=None if note.flaw else guardian("promote"),
                fixable=scripts.get(note) == "",
                held_back=f"{script} refers to it" if (script := scripts.get(note)) else "",
            )


def _why_it_stays(memory: Memory, note: Note) -> str:
    layout = memory.layout
    if memory.age_of(note) <= layout.window_days:
        return f"The host reads a log for {layout.window_days} days, and only then is it archived. "
    cause = why_unprotected(memory, note.path, layout.archive_path(note.path))
    return f"It cannot be archived, since {cause}. " if cause else ""


def fix(draft: Draft, findings: Sequence[Finding]) -> None:
    archive_unreviewed(draft, [draft.note(finding.path) for finding in findings])
