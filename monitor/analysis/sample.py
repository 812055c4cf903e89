"""A sample folder to concentrations, without a database."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.concentration import concentration_per_m3
from pollenmon.monitor.analysis.analyse import analyse_field
from pollenmon.monitor.analysis.field import Field
from pollenmon.monitor.analysis.labels import taxa_of
from pollenmon.monitor.analysis.tally import (
    AREA_EXCEEDS_DEPOSIT,
    CountedField,
    Sighting,
    Tally,
    TallyFacts,
    TallyRules,
    analysed_area_mm2,
    tally,
)
from pollenmon.monitor.recognition.model import Model
from pollenmon.monitor.stacks.reading import ReadOptions
from pollenmon.monitor.stacks.sample_folder import FieldFile, SampleFolder
from pollenmon.work import Workers


@dataclass(frozen=True)
class Value:
    """In grains/m³ with the 95 % interval, all None where the sample is not valid. A lower bound has no `upper`."""

    taxon: str
    count: int
    concentration: float | None = None
    lower: float | None = None
    upper: float | None = None


@dataclass(frozen=True)
class SampleCount:
    tally: Tally
    values: tuple[Value, ...]
    fields: int
    failed_fields: tuple[str, ...]
    """Why each could not be read. They are no part of the analysed area."""
    simulated: bool


@dataclass(frozen=True)
class _Outcome:
    field: CountedField | None = None
    simulated: bool = False
    failure: str | None = None


def count_sample(
    sample: SampleFolder,
    model: Model,
    reading: ReadOptions,
    workers: Workers,
    prior: Mapping[str, float] | None = None,
    rules: TallyRules | None = None,
) -> SampleCount:
    """A file that cannot be read is a failed field. Data that the model cannot judge is refused."""
    files, failures = _field_files(sample, reading)
    outcomes = list(workers.map("Analysing fields", partial(_analyse_file, model, prior), files))
    failures += [outcome.failure for outcome in outcomes if outcome.failure]
    fields = [outcome.field for outcome in outcomes if outcome.field]
    if not fields:
        raise InputError(failures[0])
    facts = TallyFacts(sample.facts.air_volume_m3, sample.facts.deposit_area_mm2, sample.facts.collection_efficiency)
    counted = tally(fields, taxa_of(model), facts, rules)
    if AREA_EXCEEDS_DEPOSIT in counted.flags:
        raise InputError(
            f"{sample.path}: the fields cover {analysed_area_mm2(fields):.3g} mm², more than the deposit's "
            f"{facts.deposit_area_mm2:g}: check deposit_area_mm2 and the voxel size"
        )
    values = tuple(_value(taxon, count, counted) for taxon, count in counted.counts.items())
    return SampleCount(counted, values, len(fields), tuple(failures), any(one.simulated for one in outcomes))


def _field_files(sample: SampleFolder, reading: ReadOptions) -> tuple[list[FieldFile], list[str]]:
    files, failures = [], []
    for path in sample.field_paths:
        try:
            files += sample.fields_in(path, reading)
        except InputError as error:
            failures.append(str(error))
    return files, failures


def _analyse_file(model: Model, prior: Mapping[str, float] | None, file: FieldFile) -> _Outcome:
    """Only labels and places come back, so that memory does not grow with the sample's images."""
    try:
        stack = file.read()
    except InputError as error:
        return _Outcome(failure=str(error))
    try:
        result = analyse_field(Field(stacks=(stack,)), model, prior)
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from error
    particles = [Sighting(one.centre_um, one.diameter_um, one.label, one.pollen_like) for one in result.particles]
    return _Outcome(CountedField(result.frame, result.positioned, result.coverage, particles), result.simulated)


def _value(taxon: str, count: int, counted: Tally) -> Value:
    if not counted.valid:
        return Value(taxon, count)
    estimate = concentration_per_m3(count, counted.analysed_volume_m3)
    return Value(taxon, count, estimate.value, estimate.lower, None if counted.lower_bound else estimate.upper)
