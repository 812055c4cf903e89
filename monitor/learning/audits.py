"""Random audits, which give the station's own precision and recall."""

import random
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby

from pollenmon.errors import ConflictError, InputError
from pollenmon.monitor.learning.draws import answered, draw
from pollenmon.monitor.learning.scores import Answer, Score, scores
from pollenmon.monitor.learning.vocabulary import vocabulary
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.labels.audits import (
    Audited,
    audited,
    last_audited_model,
    recent_population,
    record_audit,
    unanswered,
)

LARGEST_AUDIT, LONGEST_DAYS = 2000, 31


@dataclass(frozen=True)
class AuditReport:
    model_id: str | None
    simulated: bool
    audited: int
    scores: list[Score]


def audit_queue(station: Station) -> list[int]:
    """The particles that wait for an answer, in the order in which they must get it."""
    with station.store.connect() as db:
        return unanswered(db, station.id)


def draw_audit(station: Station, size: int, days: int, operator: str, seed: int | None = None) -> list[int]:
    """Add a draw from the last days of data to the queue, and give the queue."""
    if not (0 < size <= LARGEST_AUDIT and 0 < days <= LONGEST_DAYS):
        raise InputError(f"an audit draws 1 to {LARGEST_AUDIT} particles from 1 to {LONGEST_DAYS} days")
    with station.store.read() as db:
        population = recent_population(db, station.id, timedelta(days=days))
    if population.model_id is None or not population.with_image:
        raise ConflictError("there is nothing to audit yet: it takes a finished sample that a model has judged")
    drawn = draw(population, size, random.Random(seed))
    with station.store.write() as db:
        record_audit(db, station.id, population.model_id, drawn, operator, station.clock.now())
    return audit_queue(station)


def weighted_answers(station: Station, model_id: str | None = None) -> list[tuple[Audited, float]]:
    """Of one model's audits, or of all."""
    with station.store.connect() as db:
        found = audited(db, station.id, model_id)
    return [pair for _, audit in groupby(found, lambda one: one.audit_id) for pair in answered([*audit])]


def audit_report(station: Station, model_id: str | None = None) -> AuditReport:
    """For one model; by default the one that was audited last."""
    with station.store.connect() as db:
        model_id = model_id or last_audited_model(db, station.id)
    pooled = vocabulary(station).pooled
    answers = [Answer(pooled(one.label), pooled(str(one.truth)), w) for one, w in weighted_answers(station, model_id)]
    return AuditReport(model_id, station.config.simulated, len(answers), scores(answers))
