"""Each method's classifier."""

from typing import Protocol

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.classifiers import discriminant_fit
from pollenmon.monitor.recognition.classifiers.common import Labelled
from pollenmon.monitor.recognition.features.describe import Method
from pollenmon.monitor.recognition.part import Classifier


class Settings(Protocol):
    """What cross-validation chose for a classifier."""

    @property
    def sure_above(self) -> float: ...

    def fit(self, data: Labelled) -> Classifier: ...

    def summary(self) -> dict[str, object]: ...


def tune(method: Method, data: Labelled) -> Settings:
    if data.class_count < 2 or next(data.folds(), None) is None:
        raise InputError("too few examples are left to learn from")
    if method == "default":
        return discriminant_fit.tune(data)
    from pollenmon.monitor.recognition.classifiers import svm_fit  # scikit-learn takes a second to import

    return svm_fit.tune(data)
