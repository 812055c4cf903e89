"""The spherical Bessel filter, and the Harmonic filter as its case of frequency zero."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pollenmon.errors import InputError
from pollenmon.monitor.recognition.landmarks import fitting
from pollenmon.monitor.recognition.landmarks.gray import Gray
from pollenmon.monitor.recognition.landmarks.peaks import closest_pair, excess, local_maxima, strongest_apart
from pollenmon.monitor.recognition.landmarks.scoring import precision_recall, stack_points
from pollenmon.monitor.recognition.landmarks.tensors import product_ranks
from pollenmon.monitor.recognition.landmarks.tiles import Design, boxes, respond
from pollenmon.progress import Progress, no_progress
from pollenmon.stack import Vector

Points = NDArray[np.float64]

FORMAT_VERSION = 1
PAPER_VOXEL_UM: Vector = (0.409, 0.409, 0.409)
MAX_ORDER = 10
MAX_FREQUENCIES = 6
MAX_WORKING_VOXELS = 4e9
_SEARCH_SIDE = 288
_HIGHEST_THRESHOLD = 0.43


@dataclass(eq=False)
class BesselFilter:
    """A trainable detector of landmarks in any orientation. The defaults are the published ones for pollen pores.

    Arrays are z, y, x; landmarks are in their voxels.
    """

    order: int = 5
    voting: Sequence[float] = (1, 3, 5)
    features: Sequence[float] = (1, 3)
    eta_um: float = 2.86
    """How far a voxel votes: about half the landmark's diameter."""
    sigma_um: float = 1.4
    """How far a voxel looks: about half of `eta_um`."""
    ridge: float = 1e-3
    gamma: float = 1.0
    """The power that gray values are raised to. At 0.5 the response is linear in them, so fading matters less."""
    size_spread: float = 0.0
    """Also learn from copies of each stack that are this much larger and smaller, at three times the cost."""
    dimmest: float = 1.0
    """Below 1, each place is scaled by its own brightness, down to this share of the whole stack's."""
    centring: float = 0.0
    """How much the fit insists that the response has its top at each landmark, and is not just high there."""
    tile: int = 128
    """The longest side that is worked on at once. It changes the memory needed, not the result."""
    weights: NDArray[np.float64] | None = field(default=None, repr=False)
    threshold: float = 0.0
    spacing_um: float = 0.0
    """Of two maxima closer than this, the weaker is a side lobe of the stronger."""

    def __post_init__(self) -> None:
        self.voting, self.features = tuple(map(float, self.voting)), tuple(map(float, self.features))
        if not 0 <= self.order <= MAX_ORDER:
            raise InputError(f"the order must be between 0 and {MAX_ORDER}, not {self.order}")
        for name, values in (("voting", self.voting), ("feature", self.features)):
            if not 0 < len(values) <= MAX_FREQUENCIES or not all(0 <= k <= 12 for k in values):
                raise InputError(f"give 1 to {MAX_FREQUENCIES} {name} frequencies between 0 and 12, not {values}")
        if not (0 < self.sigma_um < np.inf and 0.5 <= self.eta_um / self.sigma_um <= 8):
            raise InputError(
                f"sigma must be above zero and eta 0.5 to 8 times sigma, not {self.sigma_um} and {self.eta_um} µm"
            )
        if not 0 < self.ridge < np.inf or not 0 < self.gamma <= 2 or self.tile < 8:
            raise InputError("the ridge must be above zero, gamma between 0 and 2, and a tile at least 8 voxels")
        if not 0 < self.dimmest <= 1 or not 0 <= self.centring < np.inf:
            raise InputError("the dimmest share must be above 0 and at most 1, and the centring at least 0")
        if not 0 <= self.size_spread <= 1:
            raise InputError(f"the size spread must be between 0 and 1, not {self.size_spread}")

    @property
    def voxel_um(self) -> float:
        """The working voxel: as coarse as the kernels allow, and the paper's at the paper's parameters."""
        return min(self.eta_um / max(7, *self.voting), 1.6 * self.sigma_um / max(max(self.features) + 2.4, 3.9))

    def fit(self, volume: ArrayLike, landmarks: ArrayLike, voxel_size_um: Vector = PAPER_VOXEL_UM) -> Self:
        """Learn from one stack in which every landmark is marked."""
        return self.fit_many([(volume, landmarks, voxel_size_um)])

    def fit_many(
        self, examples: Sequence[tuple[ArrayLike, ArrayLike, Vector]], progress: Progress = no_progress
    ) -> Self:
        """Learn from several stacks, each with its landmarks and voxel size. Some may have no landmark."""
        labelled = []
        for volume, landmarks, voxel_size_um in examples:
            for size in sorted({1 / (1 + self.size_spread), 1, 1 + self.size_spread}):
                gray = self.gray(volume, np.multiply(voxel_size_um, size))
                labelled.append((gray, stack_points(landmarks, gray.voxels.shape) * gray.steps))
        if not any(len(landmarks) for _, landmarks in labelled):
            raise InputError("there is no landmark to learn from")
        design = self._design()
        gram, sums = fitting.normal_equations(design, labelled, self.centring, progress)
        self.weights = fitting.solve(design, gram, sums, self.ridge)
        self._calibrate(labelled)
        return self

    def response(self, volume: ArrayLike, voxel_size_um: Vector = PAPER_VOXEL_UM) -> NDArray[np.float32]:
        """The filter's answer at every voxel: about 1 at a landmark like those it learnt from."""
        gray = self.gray(volume, voxel_size_um)
        target = [np.arange(n) * step for n, step in zip(gray.voxels.shape, gray.steps, strict=True)]
        return respond(self._design(), self._fitted(), gray, target)

    def find(self, volume: ArrayLike, voxel_size_um: Vector = PAPER_VOXEL_UM, threshold: float | None = None) -> Points:
        """Rows of z, y, x and score, strongest first, for the maxima above the filter's threshold or the given one."""
        gray = self.gray(volume, voxel_size_um)
        return gray.in_stack_voxels(self.peaks(gray, self.threshold if threshold is None else threshold))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        self._fitted()
        stored = {name: np.asarray(getattr(self, name)) for name in self._stored_names()}
        return {"filter_version": np.array(FORMAT_VERSION), **stored}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        names = cls._stored_names()
        if any(name not in arrays for name in ("filter_version", *names)):
            raise InputError("this is not a landmark filter")
        if arrays["filter_version"] != FORMAT_VERSION:
            raise InputError(f"the filter has format {arrays['filter_version']}, which needs a newer pollenmon")
        loaded = cls(**{name: arrays[name].tolist() for name in names})
        loaded.weights = np.array(loaded.weights, np.float64)
        if loaded._fitted().shape != (len(loaded.features), len(product_ranks(loaded.order)), len(loaded.voting)):
            raise InputError("the filter's weights do not fit its parameters")
        return loaded

    @classmethod
    def _stored_names(cls) -> list[str]:
        return [entry.name for entry in fields(cls) if entry.name != "tile"]

    def _design(self) -> Design:
        eta, sigma = self.eta_um / self.voxel_um, self.sigma_um / self.voxel_um
        return Design(self.order, tuple(self.voting), tuple(self.features), eta, sigma, self.tile)

    def _fitted(self) -> NDArray[np.float64]:
        if self.weights is None:
            raise InputError("the filter has not been fitted")
        return self.weights

    def gray(self, volume: ArrayLike, voxel_size_um: Vector | NDArray[np.float64]) -> Gray:
        """The stack on the scale that the filter works at."""
        steps = np.array(voxel_size_um, np.float64) / self.voxel_um
        if not np.all((steps > 0) & (steps <= 16)):
            raise InputError(
                f"voxels of {voxel_size_um} µm are too coarse for a filter that works at {self.voxel_um:.3g} µm:"
                " check the voxel size, or train with a larger eta and sigma"
            )
        gray = Gray.of(np.asarray(volume), steps, self.gamma, self.dimmest)
        if np.prod(gray.extent, dtype=float) > MAX_WORKING_VOXELS:
            raise InputError(f"at {self.voxel_um:.3g} µm the stack has more than {MAX_WORKING_VOXELS:,.0f} voxels")
        return gray

    def peaks(self, gray: Gray, floor: float, within: NDArray[np.int64] | None = None) -> Points:
        """The maxima above `floor`, in working voxels. `within` is two corners, outside which nothing is looked at."""
        first, last = np.clip([(0, 0, 0), gray.extent] if within is None else within, 0, gray.extent)
        design, found = self._design(), []
        for low, high in boxes(first, last, _SEARCH_SIDE):
            response = respond(design, self._fitted(), gray, list(map(np.arange, low - 1, high + 1)), within)
            # A maximum lies between voxels, a little above the highest of them.
            found.append(local_maxima(response, 0.8 * floor) + np.append(low - 1, 0))
        peaks = strongest_apart(np.concatenate(found), self.spacing_um / self.voxel_um)
        # Where the landmarks are more distinct than those that were learnt, their side lobes are too.
        peaks[:, 3] /= excess(peaks[:, 3])
        return peaks[peaks[:, 3] > floor]

    def _calibrate(self, labelled: Sequence[tuple[Gray, Points]]) -> None:
        """Scale the weights so that a typical landmark scores 1, and choose the threshold."""
        nearest = min(closest_pair(landmarks) for _, landmarks in labelled) * self.voxel_um
        self.spacing_um = min(2.2 * self.eta_um, 0.6 * nearest)
        found = [(self.peaks(gray, 0), landmarks) for gray, landmarks in labelled]
        curve = precision_recall(found, self._design().eta)
        hits = np.isfinite(curve.errors)
        if not hits.any():
            raise InputError("the filter finds none of its own landmarks: check that the points are z, y, x in voxels")
        typical = float(np.median(curve.scores[hits]))
        self.weights = self._fitted() / typical
        scores, last = np.append(curve.scores, 0) / typical, int(np.argmax(curve.f1))
        # Midway between the false and the true maxima, but new landmarks score less than those that were fitted.
        self.threshold = float(min(scores[last : last + 2].mean(), _HIGHEST_THRESHOLD))
