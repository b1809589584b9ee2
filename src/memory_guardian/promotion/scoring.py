"""Score each unit for how likely it is to last, and name its category and the reason."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

from memory_guardian.promotion.cues import cues_in
from memory_guardian.promotion.features import LOOKED_AT, OBJECTS, Features
from memory_guardian.promotion.units import Unit
from memory_guardian.text import words

DURABLE = ("decision", "preference", "lesson", "project", "infrastructure")
CATEGORIES = (*DURABLE, "todo", "credential")
MODEL_FILE = Path(__file__).with_name("model.json")
# Neighbours under one heading tend to last, or not, together.
_SECTION_SHARE = 0.3


@dataclass(frozen=True)
class Model:
    """Logistic regressions, written by benchmarks/promotion.py. The empty name is the intercept."""

    durable: Mapping[str, float]
    categories: Mapping[str, Mapping[str, float]]
    threshold: float


@dataclass(frozen=True)
class Verdict:
    score: float
    keep: bool
    category: str
    reason: str


@cache
def shipped_model() -> Model:
    return Model(**json.loads(MODEL_FILE.read_bytes()))


def judge(units: Sequence[Unit], rows: Sequence[Features], model: Model) -> list[Verdict]:
    logits = [_logit(model.durable, row) for row in rows]
    sections: dict[tuple[str, ...], list[float]] = {}
    for unit, logit in zip(units, logits, strict=True):
        sections.setdefault(unit.headings, []).append(logit)
    means = {key: fmean(own) for key, own in sections.items()}
    introducing = {unit.lead_in for unit in units}
    return [
        _verdict(
            unit,
            row,
            logit + _SECTION_SHARE * (means[unit.headings] - logit),
            model,
            unit.block in introducing,
        )
        for unit, row, logit in zip(units, rows, logits, strict=True)
    ]


def _verdict(unit: Unit, row: Features, logit: float, model: Model, is_lead_in: bool) -> Verdict:
    if unit.has_secret:
        return Verdict(1.0, True, "credential", "holds a credential")
    score = 1 / (1 + math.exp(-max(-30, min(30, logit))))
    category, reason, is_stated = _category(unit, row, model)
    if unit.is_machine or not unit.plain:
        return Verdict(0.0, False, category, "written by the host")
    if is_lead_in and unit.block.line == unit.block.end_line and words.word_count(unit.plain) < 8:
        return Verdict(round(score, 3), False, category, "goes with its list")
    if words.word_count(unit.plain) < 2:
        return Verdict(round(score / 2, 3), False, category, "too short to stand alone")
    if "has:open-task" in row:
        return Verdict(round(max(score, model.threshold), 3), row["recurs"] < 1, "todo", "an open task")
    if is_stated and words.word_count(unit.plain) >= 4 and "log:has:speaker" not in row:
        score = model.threshold + (1 - model.threshold) * score  # what says that it lasts is always suggested
    return Verdict(round(score, 3), score >= model.threshold, category, reason)


def _category(unit: Unit, row: Features, model: Model) -> tuple[str, str, bool]:
    """The category, the reason for it, and whether the text or its heading says so outright."""
    looked_at = unit.plain[:LOOKED_AT]
    for category in DURABLE:
        if f"cue:strong.{category}" in row:
            return category, f'says "{cues_in(looked_at)[f"strong.{category}"]}"', unit.block.kind != "code"
    heading = cues_in(words.plain(unit.headings[-1])) if unit.headings else {}
    for category in DURABLE:
        if (
            f"heading:strong.{category}" in row
            or f"lead:strong.{category}" in row
            or heading.get(f"weak.{category}") == "decisions"
        ):
            return category, "its heading says so", unit.block.kind != "code"
    category = max(model.categories, key=lambda name: _logit(model.categories[name], row))
    if objects := [name for name in OBJECTS if f"has:{name}" in row]:
        return category, f"names {'an' if objects[0] == 'address' else 'a'} {objects[0]}", False
    if cue := cues_in(looked_at).get(f"weak.{category}"):
        return category, f'says "{cue}"', False
    return category, "by its heading" if f"heading:weak.{category}" in row else "by its wording", False


def _logit(weights: Mapping[str, float], row: Features) -> float:
    return weights.get("", 0.0) + sum(weights[name] * row[name] for name in row.keys() & weights.keys())
