"""The retained MQTT messages: the newest values, and what lets Home Assistant discover them."""

import re

from pollenmon.monitor.store.values.current import Current
from pollenmon.taxa import display_name


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)


def _sensor(current: Current, taxon: str, base: str, station_name: str) -> dict[str, object]:
    device, topic = f"pollenmon_{_plain(current['station'])}", f"{base}/taxa/{_plain(taxon)}"
    return {
        "name": display_name(taxon),
        "unique_id": f"{device}{'_simulated' * current['simulated']}_{taxon}",
        "state_topic": topic,
        "value_template": "{{ value_json.concentration }}",
        "json_attributes_topic": topic,
        "availability_topic": f"{base}/status",
        "unit_of_measurement": "grains/m³",
        "state_class": "measurement",
        "suggested_display_precision": 0,
        "icon": "mdi:flower-pollen",
        "device": {"identifiers": [device], "name": station_name + " (simulated)" * current["simulated"]},
    }


def retained_messages(current: Current, base: str, discovery: str, station_name: str) -> dict[str, object]:
    """By topic. A stale taxon's numbers are null, so that an outage never looks like the last value."""
    # The age would be wrong a moment after it is sent.
    messages: dict[str, object] = {f"{base}/current": {k: v for k, v in current.items() if k != "age_seconds"}}
    context = {
        key: dict(current)[key] for key in ("start", "end", "stale", "provisional", "simulated", "flags", "flags_24h")
    }
    for value in (*current["values"], *current["groups"]):
        taxon = value["taxon"]
        shown = dict.fromkeys(value) | {"taxon": taxon} if current["stale"] else dict(value)
        if discovery:
            topic = f"{discovery}/sensor/pollenmon_{_plain(current['station'])}/{_plain(taxon)}/config"
            messages[topic] = _sensor(current, taxon, base, station_name)
        messages[f"{base}/taxa/{_plain(taxon)}"] = shown | context
    return messages
