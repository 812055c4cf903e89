"""`sample.toml`: when a sample was collected, from how much air, and onto what area."""

import difflib
import json
import re
import tomllib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from pollenmon.errors import InputError, NotFoundError
from pollenmon.files import atomic_path

FACTS_NAME = "sample.toml"
MAX_FACTS_BYTES = 2**16


def _not_a_truth_value(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


Positive = Annotated[float, BeforeValidator(_not_a_truth_value), Field(gt=0, allow_inf_nan=False)]


class SampleFacts(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    start: datetime
    end: datetime
    air_volume_m3: Positive
    deposit_area_mm2: Positive
    collection_efficiency: Annotated[Positive, Field(le=1)] = 1.0
    simulated: bool = False
    voxel_size_um: tuple[Positive, Positive, Positive] | None = None
    """z, y, x, in place of what the files say."""
    channel: int | str | None = None

    @field_validator("start", "end", mode="before")
    @classmethod
    def _instant(cls, value: object) -> datetime:
        example = "such as 2026-04-06T10:00:00Z or 2026-04-06T12:00:00+02:00"
        try:
            instant = value if isinstance(value, datetime) else datetime.fromisoformat(str(value).strip().upper())
        except ValueError:
            raise ValueError(f"{value!r} is not a time {example}") from None
        if instant.tzinfo is None:
            raise ValueError(f"{value} has no UTC offset: write a time {example}")
        return instant.astimezone(UTC)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.end <= self.start:
            raise ValueError("end must be after start")
        return self


def _known_entries(table: dict[str, Any]) -> dict[str, Any]:
    """Keys in any case, also under a heading. A laboratory's own keys are passed over, but not a misspelt one."""
    entries: dict[str, Any] = {}
    others = []
    nested = [entry for value in table.values() if isinstance(value, dict) for entry in value.items()]
    for key, value in [*table.items(), *nested]:
        name = re.sub(r"[\s-]+", "_", key.strip().lower())
        if name in entries:
            raise InputError(f"{name} is given twice")
        if name in SampleFacts.model_fields:
            entries[name] = value
        elif not isinstance(value, dict):
            others.append(name)
    for name in others:
        if meant := difflib.get_close_matches(name, SampleFacts.model_fields.keys() - entries.keys(), 1, 0.65):
            raise InputError(f"{name} is not a known key: is {meant[0]} meant?")
    return entries


def facts_path(folder: Path) -> Path:
    """In any letter case, as Windows may have saved it."""
    usual = folder / FACTS_NAME
    return usual if usual.exists() else next((p for p in folder.glob("[sS]*") if p.name.lower() == FACTS_NAME), usual)


def read_facts(folder: Path) -> SampleFacts:
    path = facts_path(folder)
    if not path.is_file():
        raise NotFoundError(f"{folder} is not a sample folder: it has no {FACTS_NAME}")
    if path.stat().st_size > MAX_FACTS_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_FACTS_BYTES >> 10} KiB")
    try:
        return SampleFacts(**_known_entries(tomllib.loads(path.read_text("utf-8-sig"))))
    except ValidationError as error:
        causes = (": ".join([*map(str, e["loc"][:1]), e["msg"].removeprefix("Value error, ")]) for e in error.errors())
        raise InputError(f"{path}: {'; '.join(causes)}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def write_facts(folder: Path, facts: SampleFacts) -> None:
    """Call this last: its presence says that the sample's fields are all there."""
    lines = [
        f"{key} = {value.isoformat() if isinstance(value, datetime) else json.dumps(value, ensure_ascii=False)}\n"
        for key, value in facts.model_dump(exclude_defaults=True).items()
    ]
    with atomic_path(folder / FACTS_NAME) as partial:
        partial.write_text("".join(lines), "utf-8")
