"""A check as SARIF 2.1.0, for code scanning."""

import hashlib
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from memory_guardian import __version__
from memory_guardian.api.report import CheckReport
from memory_guardian.memory.findings import Finding, Location
from memory_guardian.rules import RULES

#: GitHub's limits for an uploaded SARIF file.
_MOST_RESULTS, _LONGEST_TEXT = 25_000, 1_024


def sarif_of(report: CheckReport) -> dict[str, Any]:
    """Return the report as a SARIF log. Paths are from the repository's top, as code scanning expects."""
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {
                "text": " ".join(" ".join(rule.explanation.split("\n\n")[:2]).split())[:_LONGEST_TEXT]
            },
            "help": {"text": rule.explanation},
            "properties": {"tags": [rule.kind]},
        }
        for rule in RULES.values()
    ]
    in_repository = (finding for finding in report.findings if not PurePath(finding.path).is_absolute())
    worst_first = sorted(in_repository, key=lambda finding: -finding.severity.rank)
    driver = {"name": "Memory Guardian", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": driver},
                "results": [_result(finding, report.prefix) for finding in worst_first[:_MOST_RESULTS]],
            }
        ],
    }


def _result(finding: Finding, prefix: str) -> dict[str, Any]:
    # Even the hash of a weak password gives it away, so a secret is identified by its location.
    identity = (
        f"{finding.rule} {finding.path} {finding.line if finding.rule == 'secret' else finding.identity}"
    )
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": {"text": f"{finding.message}. {finding.hint}"},
        "locations": [_location(Location(finding.path, finding.line, finding.end_line), prefix)],
        "relatedLocations": [
            {"id": index, **_location(place, prefix)} for index, place in enumerate(finding.related)
        ],
        "partialFingerprints": {"guardian/v1": hashlib.sha256(identity.encode(errors="replace")).hexdigest()},
    }


def _location(place: Location, prefix: str) -> dict[str, Any]:
    physical: dict[str, Any] = {
        "artifactLocation": {"uri": quote(prefix + place.path, errors="surrogateescape")}
    }
    physical["region"] = {"startLine": place.line or 1, "endLine": place.end_line or place.line or 1}
    return {"physicalLocation": physical}
