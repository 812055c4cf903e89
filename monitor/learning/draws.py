"""A stratified random draw of particles, and the weights by which it stands for all of them.

Particles whose image is always kept form one stratum for each label, so that rare taxa are seen too. Those of
which only a random part have an image form one more, whose size includes the ones without.
"""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from operator import itemgetter

from pollenmon.monitor.store.labels.audits import Audited, Drawn, Member, Population

THINNED = ""


def draw(population: Population, size: int, dice: random.Random) -> list[Drawn]:
    """One of each stratum first, even past `size`, then in proportion to the square root of a stratum's size.

    However early a person stops, what they have seen of each stratum is a simple random sample of its images.
    """
    strata: dict[str, list[Member]] = defaultdict(list)
    for member in population.with_image:
        strata[THINNED if member.image_weight > 1 else member.label].append(member)
    queue = []
    for stratum, members in strata.items():
        total = len(members) + (population.without_image if stratum == THINNED else 0)
        for rank, member in enumerate(dice.sample(members, min(size, len(members)))):
            turn = (rank + dice.random()) / math.sqrt(total) if rank else -dice.random()
            queue.append((turn, member, stratum, total))
    first = heapq.nsmallest(max(size, len(strata)), queue, key=itemgetter(0))
    return [Drawn(**vars(member), stratum=stratum, population=total) for _, member, stratum, total in first]


def weights(drawn: Sequence[Drawn]) -> list[float]:
    """Hájek's estimator: a stratum's particles share its known size, in proportion to their images' weights."""
    sums: dict[str, float] = defaultdict(float)
    for one in drawn:
        sums[one.stratum] += one.image_weight
    return [one.population * one.image_weight / sums[one.stratum] for one in drawn]


def answered(audit: Sequence[Audited]) -> list[tuple[Audited, float]]:
    """One audit's answers with their weights; none until every stratum has one.

    Only the queue's unbroken beginning counts. A label further on came from the gallery, which favours the doubtful.
    """
    seen = list(takewhile(lambda one: one.truth is not None, audit))
    if {one.stratum for one in seen} != {one.stratum for one in audit}:
        return []
    return list(zip(seen, weights(seen), strict=True))
