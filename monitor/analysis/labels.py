"""A model names its classes after the reference's folders; counts name taxa by their ids."""

from collections.abc import Mapping

from pollenmon.monitor.recognition.model import Model
from pollenmon.taxa import taxon_id


def counted_label(model: Model, class_label: str) -> str:
    """The taxon's id for a pollen class, and otherwise the label itself."""
    info = model.by_label.get(class_label)
    return taxon_id(class_label) if info and info.pollen else class_label


def taxa_of(model: Model | None) -> tuple[str, ...]:
    """What the model can recognise as pollen."""
    return tuple(dict.fromkeys(counted_label(model, label) for label in model.pollen_labels)) if model else ()


def weights_by_class(model: Model, prior: Mapping[str, float] | None) -> dict[str, float] | None:
    if not prior:
        return None
    return {label: prior.get(counted_label(model, label), 1.0) for label in model.pollen_labels}
