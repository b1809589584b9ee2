"""The record that damage was meant, so that no guard stops, reports or repairs it."""

from collections.abc import Iterable
from dataclasses import dataclass

from memory_guardian.memory.note import Note


@dataclass(frozen=True)
class Removal:
    """Lines that left one note on purpose."""

    path: str
    #: As in `Note.plain_lines`.
    lines: frozenset[str]
    #: The fingerprints of the versions that they were taken out of. If the lines are written again, losing
    #: them is a new loss. Empty where a range of commits bounds the removal, and in releases before 0.3.
    versions: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Waiver:
    removals: tuple[Removal, ...] = ()
    #: The fingerprints of accepted findings other than lost text.
    findings: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.removals or self.findings)

    @property
    def rules(self) -> set[str]:
        """The ids of the rules whose findings it accepts."""
        found = {fingerprint.partition(" ")[0] for fingerprint in self.findings}
        return found | {"lost-content"} if self.removals else found

    def lines_of(self, note: Note) -> set[str]:
        """The plain lines that may leave this version of a note."""
        return {
            line
            for removal in self.removals
            if removal.path == note.path and (not removal.versions or note.fingerprint in removal.versions)
            for line in removal.lines
        }


def removal_from(note: Note, numbers: Iterable[int]) -> Removal:
    """The removal of these lines from this version of a note."""
    return Removal(note.path, frozenset(note.plain_of(numbers)), frozenset([note.fingerprint]))


def joined(waivers: Iterable[Waiver]) -> Waiver:
    """One waiver that accepts what any of these does."""
    every = list(waivers)
    return Waiver(
        tuple(removal for waiver in every for removal in waiver.removals),
        frozenset(finding for waiver in every for finding in waiver.findings),
    )
