"""Posts that are signed as the Standard Webhooks specification describes."""

import base64
import hashlib
import hmac
import time
from http.client import HTTPException
from urllib import request
from urllib.error import HTTPError
from urllib.parse import urlsplit

import orjson
from pydantic import SecretStr

from pollenmon.monitor.station.configuration.notifiers import WebhookSettings, signing_key
from pollenmon.monitor.station.context import Station
from pollenmon.monitor.station.notifiers.cursors import ChangeFeed
from pollenmon.monitor.station.notifiers.retrying import DeliveryError

_TIMEOUT_S = 10


class _NoRedirects(request.HTTPRedirectHandler):
    """A redirected post arrives without its body, and would pass for delivered."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _headers(body: bytes, secret: SecretStr | None) -> dict[str, str]:
    message_id, timestamp = f"msg_{hashlib.sha256(body).hexdigest()[:32]}", str(int(time.time()))
    headers = {"Content-Type": "application/json", "User-Agent": "pollenmon"}
    headers |= {"webhook-id": message_id, "webhook-timestamp": timestamp}
    if secret:
        signature = hmac.digest(signing_key(secret), f"{message_id}.{timestamp}.".encode() + body, "sha256")
        headers["webhook-signature"] = f"v1,{base64.b64encode(signature).decode()}"
    return headers


def post(url: SecretStr, secret: SecretStr | None, message: object) -> None:
    address, body = url.get_secret_value(), orjson.dumps(message)
    try:
        sending = request.Request(address, body, _headers(body, secret))
        request.build_opener(_NoRedirects).open(sending, timeout=_TIMEOUT_S).close()
    except HTTPError as error:
        error.close()
        raise DeliveryError(f"The webhook at {urlsplit(address).hostname} answers with status {error.code}.") from None
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", type(error).__name__)
        raise DeliveryError(f"The webhook at {urlsplit(address).hostname} cannot be reached: {cause}.") from None


class Webhook:
    def __init__(self, station: Station, settings: WebhookSettings) -> None:
        self._settings = settings
        self._feed = ChangeFeed(station, settings.url.get_secret_value(), settings.resolutions, settings.history)

    def deliver(self) -> None:
        self._feed.deliver(lambda message: post(self._settings.url, self._settings.secret, message))
