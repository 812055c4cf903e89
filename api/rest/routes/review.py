"""Looking at particles, labelling them, and auditing the model."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from pollenmon.api.rest.access import Operator, require_inspector
from pollenmon.api.rest.dependencies import PRINTABLE, Local, RowId
from pollenmon.api.rest.responses import path_with
from pollenmon.monitor.learning import audits, labelling
from pollenmon.monitor.learning.vocabulary import Label, vocabulary
from pollenmon.monitor.store.labels.edits import Edit, list_edits
from pollenmon.monitor.store.labels.review import Filter, Grain, State
from pollenmon.monitor.store.schema import MAX_ID


def prepared(local: Local) -> None:
    local.prepare()


router = APIRouter(tags=["Review"], dependencies=[Depends(require_inspector), Depends(prepared)])

AnId = Annotated[int | None, Query(ge=1, le=MAX_ID)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Name = Annotated[str | None, Query(max_length=64, pattern=PRINTABLE)]


@dataclass(frozen=True)
class GalleryPage:
    items: list[Grain]
    next: str | None


@dataclass(frozen=True)
class LabelList:
    items: list[Label]


@dataclass(frozen=True)
class EditPage:
    items: list[Edit]
    next: str | None


@dataclass(frozen=True)
class AuditQueue:
    grains: list[int]


class NewEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    grains: list[Annotated[int, Field(ge=1, le=MAX_ID)]] = Field(min_length=1, max_length=labelling.MOST_AT_ONCE)
    label: str | None = Field(None, max_length=100, description="Without one, each particle's label is confirmed.")


class NewAudit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    size: int = Field(100, ge=1, le=audits.LARGEST_AUDIT)
    days: int = Field(7, ge=1, le=audits.LONGEST_DAYS, description="Drawn from this many of the last days of data.")


@router.get("/review/grains")
def doubtful_grains(
    request: Request,
    local: Local,
    sample: AnId = None,
    label: Name = None,
    below: Annotated[float | None, Query(ge=0, le=1, description="Only confidences under this one.")] = None,
    state: State = "open",
    after: AnId = None,
    limit: Limit = 48,
) -> GalleryPage:
    """This station's particles that have an image, the most doubtful first."""
    found = labelling.doubtful_particles(local, Filter(sample, label or None, below, state), limit + 1, after)
    return GalleryPage(found[:limit], path_with(request, after=found[limit - 1].id) if len(found) > limit else None)


@router.get("/review/labels")
def possible_labels(local: Local) -> LabelList:
    """What a particle can be called, the most useful first."""
    return LabelList(vocabulary(local).labels())


@router.get("/labels")
def label_trail(request: Request, local: Local, before: AnId = None, limit: Limit = 50) -> EditPage:
    """Every edit of labels, the newest first, with those that were undone."""
    with local.store.read() as db:
        found = list_edits(db, local.id, limit + 1, before)
    return EditPage(found[:limit], path_with(request, before=found[limit - 1].id) if len(found) > limit else None)


@router.post("/labels", status_code=201)
def label_grains(operator: Operator, local: Local, new: NewEdit) -> Edit:
    """Confirm or relabel particles, all or none. Their samples' values are revised at once."""
    return labelling.label_particles(local, new.grains, new.label, operator)


@router.post("/labels/{edit_id}/undo")
def undo_labels(operator: Operator, local: Local, edit_id: RowId) -> Edit:
    """Take an edit back. It stays in the trail."""
    return labelling.undo(local, edit_id, operator)


@router.post("/audits", status_code=201)
def draw_audit(operator: Operator, local: Local, new: NewAudit) -> AuditQueue:
    """Add a random draw of particles to the audit queue."""
    return AuditQueue(audits.draw_audit(local, new.size, new.days, operator))


@router.get("/audits/queue")
def audit_queue(local: Local) -> AuditQueue:
    """The particles that wait for a label. Give it to them in this order."""
    return AuditQueue(audits.audit_queue(local))


@router.get("/audits/scores")
def audit_scores(local: Local, model: Name = None) -> audits.AuditReport:
    """A model's precision and recall at this station; by default of the one that was audited last."""
    return audits.audit_report(local, model)
