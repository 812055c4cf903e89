"""A station's API, called within the test's own process."""

from contextlib import contextmanager
from datetime import timedelta

from fastapi.testclient import TestClient

from pollenmon.api.web.app import create_app
from pollenmon.clock import ManualClock
from pollenmon.monitor.access.accounts import Accounts
from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.context import open_station
from tests.monitor.store.filling import START


@contextmanager
def client_for(folder, database_url=None, now=START + timedelta(days=2), **tables):
    """A client with an operator's token. Its `station` is the one that it serves, on a clock that stands still."""
    database = {"database": {"url": database_url}} if database_url else {}
    config = parse_configuration(database | tables, folder / "station.toml")
    with open_station(config, ManualClock(now)) as station:
        headers = {"Authorization": f"Bearer {Accounts(config.station.data_dir).add_token('test')}"}
        with TestClient(create_app(station), base_url="http://localhost", headers=headers) as client:
            client.station = station
            yield client


def all_items(client, path):
    items = []
    while path:
        answer = client.get(path)
        assert answer.status_code == 200, answer.text
        items += answer.json()["items"]
        path = answer.json()["next"]
    return items
