import pytest

from tests.api.rest.serving import client_for
from tests.monitor.exchange.places import EBAS, PLACE


@pytest.fixture
def client(tmp_path):
    with client_for(tmp_path, station=PLACE, ebas=EBAS) as client:
        yield client


@pytest.fixture
def pollenmon(tmp_path, cli):
    """The command line, on the same station as `client`."""
    (tmp_path / "station.toml").write_text(
        "[station]\n" + "".join(f"{key} = {value}\n" for key, value in PLACE.items())
    )
    return lambda *arguments: cli(*arguments, "--config", tmp_path / "station.toml")
