"""The trained model, which estimates each unit's durability and category. `policy.py` makes the decisions."""

import json
import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, repeat
from pathlib import Path
from statistics import fmean

from memory_guardian.promotion.features import Features, Seen

MODEL_FILE = Path(__file__).with_name("model.json")
#: How far a logit is pulled toward its section's mean. Units under one heading tend to be equally durable.
_SECTION_SHARE = 0.15
_LARGEST_LOGIT = 30


@dataclass(frozen=True)
class Model:
    """Logistic regression weights, written by benchmarks/promotion.py. The key "" is the intercept."""

    durable: Mapping[str, float]
    categories: Mapping[str, Mapping[str, float]]


@cache
def shipped_model() -> Model:
    return Model(**json.loads(MODEL_FILE.read_bytes()))


def chances(model: Model, seen: Sequence[Seen]) -> list[float]:
    """Return, for each unit of one log, the probability that it will still matter in a month."""
    logits: list[float] = []
    for _, group in groupby(seen, key=lambda one: id(one.around)):
        section = list(group)
        base = model.durable.get("", 0.0) + _dot(model.durable, section[0].around)
        own = [base + _own_logit(model.durable, one) for one in section]
        mean = fmean(own)
        logits += [logit + _SECTION_SHARE * (mean - logit) for logit in own]
    return [1 / (1 + math.exp(-max(-_LARGEST_LOGIT, min(_LARGEST_LOGIT, logit)))) for logit in logits]


def likeliest_category(model: Model, seen: Seen) -> str:
    """Return the unit's most likely category, assuming that it is durable."""

    def logit(name: str) -> float:
        weights = model.categories[name]
        return weights.get("", 0.0) + _dot(weights, seen.around) + _own_logit(weights, seen)

    return max(model.categories, key=logit)


def _own_logit(weights: Mapping[str, float], seen: Seen) -> float:
    return _dot(weights, seen.own) + seen.word_value * sum(map(weights.get, seen.buckets, repeat(0.0)))


def _dot(weights: Mapping[str, float], features: Features) -> float:
    return float(sum(map(operator.mul, map(weights.get, features, repeat(0.0)), features.values())))
