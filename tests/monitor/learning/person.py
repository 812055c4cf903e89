"""A new station with no model, and a stand-in for the person who labels its particles."""

from collections import Counter
from functools import cache

from pollenmon.monitor.analysis.analyse import rejudge
from pollenmon.monitor.learning.inspection import grain_image
from pollenmon.monitor.store.files.models import DEMO_MODEL, load_model

AIR = {"betula": 25, "quercus": 25}
NEW_STATION = {
    "microscope": {"air": {"grains_m3": AIR, "debris_m3": 15}, "bank": 24, "clumped_share": 0, "damaged_share": 0},
    "scanning": {"target_count": 16},
    "recognition": {"model": None},
}


@cache
def _knowledge():
    return load_model(DEMO_MODEL)


def name_of(station, grain_id):
    """The stand-in looks at the image with a model that the station never sees."""
    label = rejudge(grain_image(station, grain_id), _knowledge()).label
    return label if label in AIR else "debris"


def sort_out(station, grain_ids):
    """What most of a group are, and those that do not belong."""
    names = {id_: name_of(station, id_) for id_ in grain_ids}
    name = Counter(names.values()).most_common(1)[0][0]
    return name, [id_ for id_ in grain_ids if names[id_] != name]
