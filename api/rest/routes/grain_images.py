"""One particle's details and pictures, and the newest field."""

from dataclasses import dataclass
from datetime import datetime

from fastapi import APIRouter, Depends, Response

from pollenmon.api.rest.access import require_inspector
from pollenmon.api.rest.dependencies import Local, RowId, StationId
from pollenmon.api.rest.routes.review import prepared
from pollenmon.monitor.learning import inspection, pictures
from pollenmon.monitor.learning.vocabulary import known_taxa
from pollenmon.monitor.recognition.frames import Rectangle
from pollenmon.monitor.store.measurements.latest_field import Outline, latest_field

router = APIRouter(tags=["Review"], dependencies=[Depends(require_inspector), Depends(prepared)])


@dataclass(frozen=True)
class NeighbourList:
    items: list[inspection.ReferenceGrain]


@dataclass(frozen=True)
class FieldView:
    number: int
    sample_id: int
    sample_start: datetime
    extent: Rectangle
    frame: Rectangle
    grains: list[Outline]
    others: list[Outline]
    picture: str


@router.get("/grains/{grain_id}")
def grain(local: Local, grain_id: RowId) -> inspection.GrainDetail:
    """One particle, with the size of its image, its pores, and the edits of its label."""
    return inspection.grain_detail(local, grain_id)


@router.get("/grains/{grain_id}/picture", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def grain_picture(local: Local, grain_id: RowId, view: pictures.View = "top") -> Response:
    """From above, cut from the side, or every plane on one sheet."""
    content = pictures.picture(inspection.grain_image(local, grain_id), view)
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"})


@router.get("/grains/{grain_id}/neighbours")
def neighbours(local: Local, grain_id: RowId) -> NeighbourList:
    """The active model's reference grains that are most like it."""
    return NeighbourList(inspection.nearest_references(local, grain_id))


@router.get("/fields/latest")
def newest_field(local: Local, station_id: StationId) -> FieldView | None:
    """The field that was analysed last, as a data URL, with its particles' outlines in µm."""
    with local.store.read() as db:
        found = latest_field(db, station_id)
    if found is None:
        return None
    taxa = known_taxa(local)
    grains = [outline for outline in found.outlines if outline.label in taxa]
    others = [outline for outline in found.outlines if outline.label not in taxa]
    place = (found.number, found.sample_id, found.sample_start, found.extent, found.frame)
    return FieldView(*place, grains, others, pictures.data_url(found.jpeg))
