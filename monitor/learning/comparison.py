"""A candidate beside the current model: on audited particles that neither learnt from, and on recent air."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from pollenmon.errors import InputError
from pollenmon.monitor.analysis.analyse import rejudge
from pollenmon.monitor.analysis.labels import taxa_of
from pollenmon.monitor.learning.audits import weighted_answers
from pollenmon.monitor.learning.draws import draw, weights
from pollenmon.monitor.learning.reference import slide_name
from pollenmon.monitor.learning.results import Comparison, Step, TaxonComparison
from pollenmon.monitor.learning.scores import Answer, accuracy, scores
from pollenmon.monitor.learning.vocabulary import DEBRIS, known_taxa
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.stacks.reading import AS_RECORDED
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.store.labels.audits import Member, recent_population
from pollenmon.monitor.store.measurements.images import image_path
from pollenmon.monitor.training.loading import map_examples, stack_of
from pollenmon.monitor.training.reference import Example
from pollenmon.taxa import UNKNOWN
from pollenmon.work import Workers

STEP_PARTICLES, STEP_SPAN = 600, timedelta(days=7)


@dataclass(frozen=True)
class _Judged:
    """A particle that stands for `weight` others, with each model's label."""

    current: str
    candidate: str
    weight: float
    truth: str = ""


def slides_of(model: Model | None) -> set[str]:
    return set(model.provenance.get("slides", ())) if model else set()


def _labels(models: Sequence[Model | None], example: Example) -> list[str] | None:
    """None where the image has just passed its retention, or is of a kind that a model refuses."""
    try:
        crop = stack_of(example, AS_RECORDED)
        return [rejudge(crop, model).label if model else UNKNOWN for model in models]
    except InputError:
        return None


@dataclass(frozen=True)
class Pair:
    station: Station
    current: Model | None
    candidate: Model
    workers: Workers

    def judge(self, stage: str, cases: Sequence[tuple[Member, float, str]]) -> list[_Judged]:
        examples = [Example(one.label, image_path(self.station.data_dir, one.image)) for one, _, _ in cases]
        models = [self.current, self.candidate]
        both = map_examples(self.workers, stage, partial(_labels, models), examples, AS_RECORDED)
        return [_Judged(said[0], said[1], *case[1:]) for said, case in zip(both, cases, strict=True) if said]

    def on_audits(self, held_back: set[str]) -> list[_Judged]:
        """Other samples that neither learnt from are no fair test: they are those that held only rare taxa."""
        unseen = held_back - slides_of(self.current) - slides_of(self.candidate)
        cases = [
            (one, weight, str(one.truth))
            for one, weight in weighted_answers(self.station)
            if slide_name(self.station, one.sample_key) in unseen
        ]
        return self.judge("Judging audited particles", cases)

    def on_recent_air(self) -> list[_Judged]:
        with self.station.store.read() as db:
            population = recent_population(db, self.station.id, STEP_SPAN)
        drawn = draw(population, STEP_PARTICLES, random.Random(0))
        cases = [(one, weight, "") for one, weight in zip(drawn, weights(drawn), strict=True)]
        return self.judge("Judging recent particles", cases)


def _steps(recent: Sequence[_Judged]) -> dict[str, Step]:
    by_label: dict[str, list[_Judged]] = defaultdict(list)
    for one in recent:
        for label in {one.current, one.candidate}:
            by_label[label].append(one)

    def step(label: str, own: list[_Judged]) -> Step:
        before = sum(one.weight for one in own if one.current == label)
        after = sum(one.weight for one in own if one.candidate == label)
        return Step(before, after, after / before if before else None, len(own))

    return {label: step(label, own) for label, own in by_label.items()}


def compare(pair: Pair, held_back: set[str]) -> Comparison:
    """Both models judge the same images without the calendar. All that is not counted as a taxon is one class."""
    known, offered = set(taxa_of(pair.current)), set(taxa_of(pair.candidate))
    taxa = known_taxa(pair.station) | known | offered
    audited = pair.on_audits(held_back)

    def answers(side: str) -> list[Answer]:
        labels = ([name if name in taxa else DEBRIS for name in (getattr(one, side), one.truth)] for one in audited)
        return [Answer(said, truth, one.weight) for (said, truth), one in zip(labels, audited, strict=True)]

    before, after = answers("current") if pair.current else [], answers("candidate")
    old, new = ({score.label: score for score in scores(side)} for side in (before, after))
    steps = _steps(pair.on_recent_air()) if pair.current else {}
    return Comparison(
        simulated=pair.candidate.simulated,
        current_id=pair.current.id if pair.current else None,
        examples=sum(info.examples for info in pair.candidate.classes),
        audited=len(audited),
        current_accuracy=accuracy(before),
        candidate_accuracy=accuracy(after),
        gained=sorted(offered - known),
        lost=sorted(known - offered),
        taxa=[TaxonComparison(taxon, old.get(taxon), new.get(taxon), steps.get(taxon)) for taxon in sorted(offered)],
    )
