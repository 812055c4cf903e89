"""Corrections to a period, and correction factors."""

from dataclasses import dataclass

from fastapi import APIRouter, Depends
from pydantic import BaseModel, ConfigDict, Field

from pollenmon.api.rest.access import Operator, require_inspector
from pollenmon.api.rest.dependencies import Local, OwnSeries, RowId
from pollenmon.monitor.aerobiology.corrections import Correction, Kind
from pollenmon.monitor.store.measurements import corrections
from pollenmon.monitor.store.values.pages import parse_period

router = APIRouter(tags=["Corrections"])


class NewCorrection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Kind
    start: str | None = Field(None, description="Included: a time with its offset, or a date.", examples=["2024-04-08"])
    end: str | None = Field(None, description="Excluded.", examples=["2024-04-09"])
    taxon: str | None = Field(None, description="For the kind `factor`.")
    value: float | None = Field(
        None,
        description="flow: true ÷ recorded. area: the deposit's, in mm². efficiency: 0 to 1. factor: a multiplier.",
    )
    reason: str = Field(min_length=1, max_length=corrections.MAX_REASON_LENGTH)


@dataclass(frozen=True)
class CorrectionList:
    items: list[corrections.CorrectionRecord]


@router.get("/corrections", dependencies=[Depends(require_inspector)])
def list_corrections(local: Local, series: OwnSeries) -> CorrectionList:
    """The audit trail: every correction, oldest first, with those that were reverted."""
    with local.store.read() as db:
        return CorrectionList(corrections.list_corrections(db, series))


@router.post("/corrections", status_code=201)
def correct(operator: Operator, local: Local, series: OwnSeries, new: NewCorrection) -> corrections.Outcome:
    """Void a period, correct its flow, area or efficiency, sign it off, or give a taxon a correction factor."""
    correction = Correction(new.kind, *parse_period(new.start, new.end, series.day), new.taxon, new.value)
    with local.store.write() as db:
        return corrections.correct(db, series, correction, reason=new.reason, by=operator, now=local.clock.now())


@router.post("/corrections/{correction_id}/revert")
def revert(operator: Operator, local: Local, series: OwnSeries, correction_id: RowId) -> corrections.Outcome:
    """Take a correction out of force. It stays in the audit trail."""
    with local.store.write() as db:
        return corrections.revert(db, series, correction_id, by=operator, now=local.clock.now())
