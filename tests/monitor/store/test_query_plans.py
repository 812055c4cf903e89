from tests.api.rest.serving import client_for
from tests.monitor.store.filling import START
from tests.monitor.store.plans import recorded_queries, table_scans, use_station


def test_every_query_has_an_index_to_use(tmp_path, postgres):
    with postgres.database() as url, client_for(tmp_path, url) as client:
        store = client.station.store
        with recorded_queries(store) as queries:
            use_station(client, START)
        unindexed = "SELECT id FROM particles WHERE diameter_um > 1"
        assert len(queries) > 30
        assert table_scans(store, queries | {unindexed: {}}, prefer_indexes=True) == [("particles", unindexed)]
