"""From the station's own particles to a candidate model."""

from dataclasses import dataclass

from fastapi import APIRouter, Depends
from fastapi.responses import StreamingResponse

from pollenmon.api.rest.access import Operator, require_inspector
from pollenmon.api.rest.dependencies import Local
from pollenmon.api.rest.routes.review import prepared
from pollenmon.monitor.learning.candidates import Training, list_candidates
from pollenmon.monitor.learning.groups import Group, unnamed_groups
from pollenmon.monitor.learning.reference import ReferenceClass, reference_classes, zipped_reference
from pollenmon.monitor.learning.results import Candidate

router = APIRouter(prefix="/learning", tags=["Learning"], dependencies=[Depends(require_inspector), Depends(prepared)])


@dataclass(frozen=True)
class GroupList:
    items: list[Group]


@dataclass(frozen=True)
class ClassList:
    items: list[ReferenceClass]


@dataclass(frozen=True)
class CandidateList:
    items: list[Candidate]


@router.get("/groups")
def groups(local: Local) -> GroupList:
    """Unclassified and unknown particles, grouped by likeness, the most typical of each group first."""
    return GroupList(unnamed_groups(local))


@router.get("/reference")
def reference(local: Local) -> ClassList:
    """How many particles people have given each label."""
    return ClassList(reference_classes(local))


@router.get("/reference.zip", response_class=StreamingResponse, responses={200: {"content": {"application/zip": {}}}})
def reference_archive(local: Local) -> StreamingResponse:
    """The labelled particles as a folder that `pollenmon train` reads."""
    headers = {"Content-Disposition": 'attachment; filename="reference.zip"'}
    return StreamingResponse(zipped_reference(local), media_type="application/zip", headers=headers)


@router.get("/candidates")
def candidates(local: Local) -> CandidateList:
    """The latest trainings, the newest first, each beside the model that was then active."""
    return CandidateList(list_candidates(local))


@router.post("/candidates", status_code=202)
def train_candidate(operator: Operator, local: Local) -> Candidate:
    """Begin to train a model from the labels. It is used only once it is activated."""
    Training(local, operator).start()
    return list_candidates(local)[0]
