"""The pollen in the simulated air."""

import csv
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from importlib.resources import files
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pollenmon.drivers.mock.specimen.chance import Floats, generator
from pollenmon.errors import InputError
from pollenmon.files import atomic_path

_DAY_S = 86_400
_YEAR_DAYS = 365.2425
_REPLAY_FORMAT = 1
_SEASONS = list(csv.DictReader(files(__package__).joinpath("season.csv").read_text("utf-8").splitlines()))


class Air(Protocol):
    def grains_m3(self, start: datetime, end: datetime) -> dict[str, float]:
        """Each taxon's mean over the interval."""


@dataclass(frozen=True)
class Steady:
    concentrations: Mapping[str, float]

    def grains_m3(self, start: datetime, end: datetime) -> dict[str, float]:
        return dict(self.concentrations)


@dataclass(frozen=True)
class Season:
    """A bell curve for each taxon, times the day's weather, times a rhythm that peaks at 13:00 UTC."""

    seed: int

    def grains_m3(self, start: datetime, end: datetime) -> dict[str, float]:
        steps = int(np.clip((end - start).total_seconds() / 300, 1, 10_000))
        days = (start.timestamp() + (np.arange(steps) + 0.5) / steps * (end - start).total_seconds()) / _DAY_S
        common = self._weather(days) * (1 + 0.6 * np.cos(2 * np.pi * (days - 13 / 24)))
        return {row["taxon"]: float(np.mean(common * _bell(row, days))) for row in _SEASONS}

    def _weather(self, days: Floats) -> Floats:
        midnights = np.arange(int(np.floor(days[0])), int(days[-1]) + 2)
        luck = [generator("weather", self.seed, day).lognormal(-0.125, 0.5) for day in midnights]
        return np.asarray(np.interp(days, midnights, luck))


def _bell(row: Mapping[str, str], days: Floats) -> Floats:
    peak = (date.fromisoformat(f"2026-{row['peak']}") - date(1970, 1, 1)).days + 0.5
    width = float(row["width_days"])
    away = ((days - peak + _YEAR_DAYS / 2) % _YEAR_DAYS - _YEAR_DAYS / 2) / width
    return np.asarray(
        float(row["integral"]) / (width * np.sqrt(2 * np.pi)) * np.exp(-(away**2) / 2) * (abs(away) < 3.5)
    )


@dataclass(frozen=True, eq=False)
class Replay:
    """Concentrations over intervals given in UTC seconds. Where the table has none, the air holds no pollen."""

    starts_s: NDArray[np.int64]
    ends_s: NDArray[np.int64]
    values: Mapping[str, Floats]

    def grains_m3(self, start: datetime, end: datetime) -> dict[str, float]:
        overlap_s = np.minimum(self.ends_s, end.timestamp()) - np.maximum(self.starts_s, start.timestamp())
        rows = overlap_s > 0
        weights = overlap_s[rows] / (end - start).total_seconds()
        return {taxon: float(np.nansum(values[rows] * weights)) for taxon, values in self.values.items()}

    def save(self, path: Path) -> None:
        with atomic_path(path) as partial, partial.open("wb") as file:
            np.savez_compressed(
                file,
                format=_REPLAY_FORMAT,
                starts_s=self.starts_s,
                ends_s=self.ends_s,
                taxa=list(self.values),
                values=list(self.values.values()),
            )

    @classmethod
    def load(cls, path: Path) -> "Replay":
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                if arrays["format"] != _REPLAY_FORMAT:
                    raise InputError(
                        f"{path} has another version's format: make it again with `pollenmon simulate air`"
                    )
                values = dict(zip(arrays["taxa"].tolist(), arrays["values"], strict=True))
                return cls(arrays["starts_s"], arrays["ends_s"], values)
        except FileNotFoundError:
            raise InputError(f"{path}, the air to replay, does not exist") from None
        except (zipfile.BadZipFile, KeyError):
            raise InputError(f"{path} is no replay: make one with `pollenmon simulate air TABLE -o air.npz`") from None
