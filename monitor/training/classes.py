"""Which classes are pollen, and which are pooled."""

import re
from collections import Counter
from collections.abc import Iterable

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.verdict import ClassInfo
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Reference, matching_labels

_NOT_POLLEN = re.compile(
    r"(^|[^a-z])(debris|dust|soot|spore|fib(re|er)|droplet|bubble|art[ei]fact|junk|no[nt]?[^a-z]?pollen)s?($|[^a-z])"
    r"|^(unknown|others?|background)$"
)


def class_infos(labels: Iterable[str], reference: Reference, options: TrainOptions) -> tuple[ClassInfo, ...]:
    """From the label of each usable example. A class whose name says that it is not pollen needs no mark."""
    counts = Counter(labels)
    not_pollen = matching_labels([*reference.not_pollen, *options.not_pollen], counts)
    group_of: dict[str, str] = {}
    for group, members in {**reference.groups, **options.groups}.items():
        for label in matching_labels(members, counts):
            if group_of.setdefault(label, group) != group:
                raise InputError(f"the class {label} is in two groups, {group_of[label]} and {group}")
    return tuple(
        ClassInfo(label, not (label in not_pollen or _NOT_POLLEN.search(label.casefold())), group_of.get(label), count)
        for label, count in counts.items()
    )
