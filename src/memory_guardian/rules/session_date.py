"""A log is named for a day in the future, or far from the day on which it was evidently written.

Agents get the year wrong. The host then misses today's log, and a tidy-up would take it for an old one, so
Guardian uses the day on which it was written. That day comes from git, and is trusted only if the other logs
were committed on the days in their names. Logs that were imported, copied or never tracked are not reported.

Fix: by hand. Rename the log, or add its text to the log of the right day.
"""

from collections.abc import Iterator

from memory_guardian.memory.findings import Finding, Severity
from memory_guardian.memory.memory import Memory
from memory_guardian.text.dates import date_of_path


def find(memory: Memory) -> Iterator[Finding]:
    for path, written in sorted(memory.misdated.items()):
        named = date_of_path(path)
        evidence = (
            "which is in the future" if named and named > memory.today else f"but was written on {written}"
        )
        hint = "Rename it for the day that it describes."
        yield Finding("session-date", Severity.WARNING, path, f"is named for {named}, {evidence}", hint)
