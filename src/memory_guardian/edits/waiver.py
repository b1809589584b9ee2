"""Damage that someone has seen and accepted, so that it is not reported again."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Waiver:
    #: Plain lines given up, by path.
    lines: Mapping[str, Collection[str]] = field(default_factory=dict)
    #: Fingerprints of other findings.
    findings: Collection[str] = ()

    def __bool__(self) -> bool:
        return bool(self.lines or self.findings)

    @property
    def rules(self) -> set[str]:
        """The ids of the rules that it speaks for."""
        found = {fingerprint.partition(" ")[0] for fingerprint in self.findings}
        return found | {"lost-content"} if self.lines else found


def joined(waivers: Iterable[Waiver]) -> Waiver:
    """One waiver that accepts what any of these does."""
    lines: dict[str, set[str]] = {}
    findings: set[str] = set()
    for waiver in waivers:
        findings.update(waiver.findings)
        for path, given_up in waiver.lines.items():
            lines.setdefault(path, set()).update(given_up)
    return Waiver(lines, findings)
