"""The models that whole simulated fields are judged with."""

import numpy as np

from benchmarks.data import CACHE_FOLDER
from pollenmon.drivers.mock.specimen.debris import REFERENCE_DEBRIS
from pollenmon.drivers.mock.specimen.morphology import PAPER_TAXA
from pollenmon.drivers.mock.specimen.render import Imaging, render_particle
from pollenmon.monitor.recognition.features.describe import Method
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model, save_model
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Example
from pollenmon.monitor.training.train import train
from pollenmon.stack import Modality


def field_model(modality: Modality = "confocal", method: Method = "default", each: int = 15) -> Model:
    """The shipped one, or one from so many examples of each kind.

    Those are trained anew when the shipped one changes, since the features may have.
    """
    shipped = load_model(DEMO_MODEL)
    if (modality, method) == ("confocal", "default"):
        return shipped
    path = CACHE_FOLDER / f"field-model-{modality}-{method}-{each}-{shipped.id}.npz"
    if not path.exists():
        imaging = Imaging(modality, (0.8, 0.4, 0.4) if modality == "widefield" else (0.4, 0.4, 0.4))
        kinds = np.repeat([*PAPER_TAXA, *REFERENCE_DEBRIS], each).tolist()
        examples = [
            Example(kind if kind in PAPER_TAXA else "debris", render_particle(kind, seed, imaging).stack, str(seed))
            for seed, kind in enumerate(kinds)
        ]
        save_model(path, train(examples, TrainOptions(method)))
    return load_model(path)
