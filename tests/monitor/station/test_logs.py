import json
import logging
import sys

from pollenmon.monitor.station.configuration.root import parse_configuration
from pollenmon.monitor.station.logs import LogFormatter, redact, secrets_in


def test_a_line_is_json_with_no_secret_in_message_keys_or_traceback(tmp_path):
    url = "postgresql://user:hunter2@localhost/pollen"
    secrets = tuple(secrets_in(parse_configuration({"database": {"url": url}}, tmp_path / "station.toml")))
    try:
        raise OSError(f"cannot reach {url}")
    except OSError:
        facts = {"msg": "two\nlines %s", "args": (url,), "levelname": "ERROR", "exc_info": sys.exc_info()}
    line = LogFormatter("basel", secrets, as_json=True).format(
        logging.makeLogRecord(facts | {"where": url, "field": 3})
    )
    assert secrets == (url,)
    assert "hunter2" not in line and "\n" not in line
    entry = json.loads(line)
    assert (entry["station"], entry["level"], entry["field"], entry["message"]) == (
        "basel",
        "error",
        3,
        "two\nlines ***",
    )
    assert "OSError: cannot reach" in entry["exception"]


def test_credentials_that_no_configuration_names_are_hidden_too():
    text = "mqtt://me:p@ss@localhost /login?key=abc&x=1 Authorization: Bearer pm_123"
    assert redact(text) == "mqtt://***@localhost /login?key=***&x=1 Authorization: Bearer ***"
