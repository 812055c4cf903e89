"""Schemathesis calls every route in the description, in this process, with an operator's token."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.api.rest.serving import client_for
from tests.monitor.store.filling import HOUR, START, add_sample

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]


def try_operation(client, operation, examples=5):
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(cases)
    def call(case):
        headers = {"Authorization": client.headers["Authorization"], "Host": "localhost"}
        case.call_and_validate(headers=headers, checks=CHECKS)

    call()


def test_no_request_causes_a_server_error_or_an_answer_off_the_description(tmp_path, database_url):
    with client_for(tmp_path, database_url) as client:
        station = client.station
        for hour in range(3):
            add_sample(station.store, station.id, START + hour * HOUR, {"betula": 3}, data_dir=station.data_dir)
        schema = schemathesis.openapi.from_asgi("/openapi.json", client.app, headers={"Host": "localhost"})
        operations = [result.ok() for result in schema.get_all_operations()]
        assert len(operations) > 10
        for operation in operations:
            try_operation(client, operation)
