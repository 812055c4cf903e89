"""What training a candidate gives. Reading it needs none of the recognition code."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pollenmon.monitor.learning.scores import Score, Share


@dataclass(frozen=True)
class Step:
    """A taxon's estimated count in the last week's air by each model, from `particles` that either gave it."""

    current: float
    candidate: float
    factor: float | None
    particles: int


@dataclass(frozen=True)
class TaxonComparison:
    taxon: str
    current: Score | None
    candidate: Score | None
    step: Step | None


@dataclass(frozen=True)
class Comparison:
    simulated: bool
    current_id: str | None
    examples: int
    audited: int
    """Particles from samples that neither model learnt from."""
    current_accuracy: Share | None
    candidate_accuracy: Share | None
    gained: list[str]
    lost: list[str]
    """Taxa that would no longer be published."""
    taxa: list[TaxonComparison]


@dataclass(frozen=True)
class Candidate:
    id: int
    started_by: str
    started: datetime
    state: Literal["training", "ready", "failed", "interrupted"]
    remark: str
    progress: float
    model_id: str | None
    comparison: Comparison | None
