"""The `[[webhooks]]`, `[[alerts]]` and `[mqtt]` tables."""

import base64
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from pollenmon.monitor.aerobiology.intervals import Resolution
from pollenmon.section import LocalPath, Section


def signing_key(secret: SecretStr) -> bytes:
    """Standard Webhooks writes a key as `whsec_` and Base64. Any other text is the key itself."""
    text = secret.get_secret_value()
    return base64.b64decode(text[6:], validate=True) if text.startswith("whsec_") else text.encode()


def _long_enough(secret: SecretStr) -> SecretStr:
    if len(signing_key(secret)) < 16:
        raise ValueError("a secret needs at least 16 characters")
    return secret


def _web_address(url: SecretStr) -> SecretStr:
    text = url.get_secret_value()
    parts = urlsplit(text)
    is_plain = text.isascii() and text.isprintable() and " " not in text
    if not (is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
        raise ValueError("give an address that starts with https:// or http://, without spaces")
    if parts.username:
        raise ValueError("a login cannot stand in the address: let the receiver check the signature")
    return url


Url = Annotated[SecretStr, AfterValidator(_web_address)]
Secret = Annotated[SecretStr, AfterValidator(_long_enough)]
Resolutions = Annotated[tuple[Resolution, ...], Field(min_length=1, description="Of the changes that are sent.")]
Topic = Annotated[str, Field(pattern=r"^[^#+$\s/]([^#+\s]*[^#+\s/])?$")]


class WebhookSettings(Section):
    """Post every changed value to an address. Repeat the table for each receiver."""

    url: Url = Field(description="Where to post.", examples=["https://example.org/pollen"])
    secret: Secret = Field(description="Signs each post.", examples=["at least 16 characters of your own"])
    resolutions: Resolutions = ("sample", "1h", "3h", "1d")
    history: bool = Field(False, description="Begin with all that is stored, not with the next change.")


class AlertSettings(Section):
    """Post to an address when a fault or a warning begins or ends. Repeat the table for each receiver."""

    url: Url = Field(description="Where to post.", examples=["https://example.org/alerts"])
    secret: Secret | None = Field(None, description="Signs each post.", examples=["at least 16 characters of your own"])
    severity: Literal["warning", "fault"] = Field("warning", description="The least that is worth an alert.")
    pause_s: float = Field(60, ge=0, description="The least time between posts. What happens in it goes into one.")


class MqttSettings(Section):
    """Publish values to an MQTT broker, where Home Assistant finds them by itself."""

    host: str = Field(min_length=1, description="The broker.", examples=["localhost"])
    port: int | None = Field(None, ge=1, le=65535, description="1883, or 8883 with TLS.", examples=[1883])
    tls: bool | None = Field(None, description="By default, on unless the broker is on this machine.", examples=[True])
    ca_file: LocalPath | None = Field(None, description="For a broker's own certificate.", examples=["broker-ca.pem"])
    username: str | None = Field(None, description="For the broker's login.", examples=["pollenmon"])
    password: SecretStr | None = Field(None, description="For the broker's login.", examples=["secret"])
    topic: Topic = Field("pollenmon", description="Topics begin with this and the station's id.")
    discovery_topic: Topic | Literal[""] = Field(
        "homeassistant", description="Home Assistant's prefix; empty for none."
    )
    resolutions: Resolutions = ("sample",)
