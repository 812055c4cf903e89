"""The daemon's log: one JSON object a line, or plain lines on a terminal, and never a secret."""

import logging
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime

import orjson
from pydantic import BaseModel, SecretStr

_HIDDEN = "***"
_CREDENTIALS = re.compile(
    r"(?<=://)[^/\s]+(?=@)|(?<=Bearer )\S+|(?:(?<=token=)|(?<=password=)|(?<=secret=)|(?<=key=))[^&\s]+", re.IGNORECASE
)
_ORDINARY = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}
_TALKATIVE = ("apscheduler", "alembic", "distributed", "uvicorn", "pymodbus", "httpx")


def secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | list | tuple):
        for item in value:
            yield from secrets_in(item)


def redact(text: str, secrets: tuple[str, ...] = ()) -> str:
    """Without these secrets, and without whatever stands where an address or a header carries one."""
    for secret in filter(None, secrets):
        text = text.replace(secret, _HIDDEN)
    return _CREDENTIALS.sub(_HIDDEN, text)


class LogFormatter(logging.Formatter):
    """What a caller passes as `extra` becomes keys of the line."""

    def __init__(self, station_id: str, secrets: tuple[str, ...], as_json: bool) -> None:
        super().__init__()
        self._station_id, self._secrets, self._as_json = station_id, secrets, as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC)
        message = redact(record.getMessage(), self._secrets)
        extra = {key: value for key, value in vars(record).items() if key not in _ORDINARY}
        if record.exc_info:
            extra["exception"] = self.formatException(record.exc_info)
        extra = {
            key: value if isinstance(value, int | float) else redact(str(value), self._secrets)
            for key, value in extra.items()
        }
        if self._as_json:
            line = {"time": time, "level": record.levelname.lower(), "station": self._station_id, "logger": record.name}
            return orjson.dumps(line | {"message": message.encode(errors="replace").decode()} | extra).decode()
        details = "".join(f" {key}={value}" for key, value in extra.items())
        return f"{time:%H:%M:%S} {record.levelname.lower():7} {message}{details}"


def start_logging(station_id: str, configuration: BaseModel) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setLevel(logging.INFO)  # Some drivers' libraries lower the root's level when they are imported.
    handler.setFormatter(LogFormatter(station_id, tuple(secrets_in(configuration)), not sys.stderr.isatty()))
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(logging.ERROR if name == "apscheduler" else logging.WARNING)
