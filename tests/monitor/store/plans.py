"""What PostgreSQL would do for each query that some work sends it."""

from contextlib import contextmanager

from sqlalchemy import event

from tests.monitor.store.filling import add_sample

READS = [
    "current",
    "concentrations?taxon=betula&start=2024-04-07",
    "concentrations?resolution=1d&limit=300",
    "concentrations?resolution=1d&zone=Asia/Tokyo&start=2024-04-01",
    "changes?limit=5",
    "changes?limit=5&station=station&resolution=1d",
    "taxa",
    "samples",
    "samples/1",
    "grains",
    "grains?taxon=betula",
    "grains?sample=1",
    "corrections",
]


def use_station(client, start):
    """Measure a sample, void it, and read in every way."""
    add_sample(client.station.store, client.station.id, start, {"betula": 3})
    void = {"kind": "void", "start": start.isoformat(), "end": "2100-01-01", "reason": "inlet"}
    client.post("/api/v1/corrections", json=void).raise_for_status()
    for path in READS:
        client.get(f"/api/v1/{path}").raise_for_status()


@contextmanager
def recorded_queries(store):
    queries = {}

    def record(connection, cursor, statement, parameters, context, many):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")):
            queries[statement] = parameters[0] if many else parameters

    event.listen(store.engine, "before_cursor_execute", record)
    try:
        yield queries
    finally:
        event.remove(store.engine, "before_cursor_execute", record)


def _nodes(plan):
    yield plan
    for child in plan.get("Plans", ()):
        yield from _nodes(child)


def table_scans(store, queries, *, prefer_indexes=False):
    """Each table that a query reads from end to end, with that query."""
    with store.read() as db:
        db.exec_driver_sql(f"SET LOCAL enable_seqscan = {not prefer_indexes}")
        return [
            (node["Relation Name"], statement)
            for statement, parameters in queries.items()
            for node in _nodes(db.exec_driver_sql(f"EXPLAIN (FORMAT JSON) {statement}", parameters).scalar()[0]["Plan"])
            if node["Node Type"] == "Seq Scan"
        ]
