"""Commands to this server's own station: its mode, its model, and reprocessing."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, ConfigDict, Field

from pollenmon.api.rest.access import Operator, require_inspector
from pollenmon.api.rest.dependencies import PRINTABLE, Local, StationCode, StationId
from pollenmon.errors import ConflictError
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.control import models, reprocessing
from pollenmon.monitor.station.control import modes as control
from pollenmon.monitor.station.status import Mode

router = APIRouter(tags=["Control"])


def _own_station(local: Local, code: StationCode) -> Station:
    if code != local.code:
        raise ConflictError(f"this server controls station {local.code} only: ask the server of {code}")
    return local


Own = Annotated[Station, Depends(_own_station)]


class NewMode(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mode: Mode
    reason: str = Field("", max_length=control.MAX_REASON_LENGTH, pattern=PRINTABLE)


class NewReprocessing(BaseModel):
    model_config = ConfigDict(extra="forbid")

    start: str = Field(description="Included: a time with its offset, or a date.", examples=["2024-04-08"])
    end: str = Field(description="Excluded.", examples=["2024-04-09"])
    model_id: str | None = Field(None, description="An installed model. The default is the active one.")


@dataclass(frozen=True)
class ModeSet:
    mode: Mode


@router.put("/mode")
def set_mode(operator: Operator, station: Own, new: NewMode) -> ModeSet:
    """Pause, resume (`running`) or begin maintenance. The daemon follows within a second or two."""
    control.set_mode(station, new.mode, operator, new.reason)
    return ModeSet(new.mode)


@router.get("/models", dependencies=[Depends(require_inspector)])
def list_models(station: Own) -> models.Models:
    """The installed models, and which has been active when."""
    return models.list_models(station)


@router.post("/models/{model_id}/activate")
def activate_model(operator: Operator, station: Own, model_id: Annotated[str, Path(max_length=64)]) -> models.Models:
    """Judge new fields with this installed model, without a restart."""
    models.activate_model(station, model_id, operator)
    return models.list_models(station)


@router.post("/models/rollback")
def roll_back_model(operator: Operator, station: Own) -> models.Models:
    """Return to the model that was active before."""
    models.roll_back_model(station, operator)
    return models.list_models(station)


@router.get("/reprocessing", dependencies=[Depends(require_inspector)])
def list_reprocessing(local: Local, station_id: StationId) -> list[reprocessing.Reprocessing]:
    """The latest requests and how far they are, newest first."""
    with local.store.connect() as db:
        return reprocessing.list_reprocessing(db, station_id)


@router.post("/reprocessing", status_code=202)
def reprocess(operator: Operator, station: Own, new: NewReprocessing) -> reprocessing.Reprocessing:
    """Have a period's particles judged again. People's labels stay, and so do values whose images are gone."""
    return reprocessing.request_reprocessing(station, new.start, new.end, operator, new.model_id)
