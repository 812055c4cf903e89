import pytest

from tests.api.rest.serving import client_for
from tests.monitor.station.notifiers.receiver import receiving
from tests.monitor.store.filling import HOUR, START


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def client(tmp_path):
    with client_for(tmp_path, now=START + 2 * HOUR) as served:
        yield served
