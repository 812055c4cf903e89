"""From the station's labels to a model, and its comparison with the current one."""

import math
import zlib
from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import replace

from pollenmon.errors import ConflictError
from pollenmon.monitor.learning.audits import weighted_answers
from pollenmon.monitor.learning.comparison import Pair, compare, slides_of
from pollenmon.monitor.learning.inspection import active_model
from pollenmon.monitor.learning.reference import exported_name, reference_images, slide_name
from pollenmon.monitor.learning.results import Comparison
from pollenmon.monitor.learning.vocabulary import known_taxa
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control.models import install_model
from pollenmon.monitor.store.measurements.images import image_path
from pollenmon.monitor.training.census import LEAST_EXAMPLES
from pollenmon.monitor.training.reference import Example, Reference, class_key, read_reference
from pollenmon.monitor.training.train import TrainOptions, train
from pollenmon.progress import Progress
from pollenmon.taxa import taxon_id
from pollenmon.work import Workers

MOST_PER_CLASS = 1000
HELD_BACK_SHARE = 1 / 3


def _held_back(station: Station, current: Model | None) -> set[str]:
    """A third of the audited samples that the current model has not learnt from, for a fair comparison."""
    audited = {slide_name(station, one.sample_key) for one, _ in weighted_answers(station)} - slides_of(current)
    shuffled = sorted(audited, key=lambda slide: zlib.crc32(slide.encode()))
    return set(shuffled[: math.ceil(len(shuffled) * HELD_BACK_SHARE)])


def training_reference(station: Station, held_back: set[str]) -> Reference:
    """The newest of each class's labelled particles, with the configured reference. Too small a class is left out."""
    folder = station.config.learning.reference
    base = read_reference(folder) if folder else Reference(())
    spelt = {taxon_id(example.label): example.label for example in base.examples}
    by_class: dict[str, list[Example]] = defaultdict(list)
    for kept in (labelled := reference_images(station)):
        label, slide = spelt.get(taxon_id(kept.label), kept.label), slide_name(station, kept.sample_key)
        if slide not in held_back and len(by_class[label]) < MOST_PER_CLASS:
            by_class[label].append(
                Example(label, image_path(station.data_dir, kept.image), f"particle {kept.id}", slide)
            )
    # An exported particle would stand twice, and the model would take all but exact copies for unknown.
    exported = {exported_name(station, kept) for kept in labelled}
    for example in base.examples:
        if example.title not in exported:
            by_class[example.label].append(example)
    usable = {label: own for label, own in by_class.items() if len(own) >= LEAST_EXAMPLES}
    if len(usable) < 2:
        aside = f", outside the {len(held_back)} audited samples that are held back" if held_back else ""
        raise ConflictError(f"training needs two labels with at least {LEAST_EXAMPLES} particles each{aside}")
    marked = {label for label in usable if class_key(label) in map(class_key, base.not_pollen)}
    not_pollen = frozenset(marked | (usable.keys() - spelt.values() - known_taxa(station)))
    return replace(base, examples=tuple(one for own in usable.values() for one in own), not_pollen=not_pollen)


def _inherited(current: Model | None) -> TrainOptions:
    """The optics and the pore filter are the station's, whatever its grains are called."""
    if current is None:
        return TrainOptions()
    psf = current.volume.recipe.psf if current.volume else None
    return TrainOptions(modality=current.modality, psf=psf, pores=current.pores)


def teach(station: Station, executor: Executor | None, progress: Progress) -> tuple[str, Comparison]:
    """The new model is installed, but not activated. Gives its id."""
    current = active_model(station)
    held_back = _held_back(station, current)
    candidate = train(training_reference(station, held_back), _inherited(current), executor, progress)
    comparison = compare(Pair(station, current, candidate, Workers(executor, progress)), held_back)
    return install_model(station, candidate), comparison
