"""A waiver records that damage was intentional, so that no guard blocks, reports or repairs it."""

from collections.abc import Iterable
from dataclasses import dataclass

from memory_guardian.memory.note import Note


@dataclass(frozen=True)
class Removal:
    """Lines that were removed from one note on purpose."""

    path: str
    #: Normalised, as in `Note.plain_lines`.
    lines: frozenset[str]
    #: The fingerprints of the note versions that the lines were removed from, so that losing them again later
    #: is a new loss. Empty if a commit range limits the removal, and in releases before 0.3.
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
        """Return the normalised lines whose removal from this version of a note is accepted."""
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
