"""The header of an EBAS NASA Ames 1001 file."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pollenmon.monitor.aerobiology.intervals import DAY_US, HOUR_US, to_us
from pollenmon.monitor.exchange.exports.extract import Extract
from pollenmon.monitor.exchange.exports.settings import EbasSettings

MISSING_VALUE = 99999999.999
_UNITS_US = {"y": 365 * DAY_US, "mo": 30 * DAY_US, "w": 7 * DAY_US, "d": DAY_US, "h": HOUR_US, "mn": HOUR_US // 60}


@dataclass(frozen=True)
class Outline:
    start: datetime
    end: datetime
    length_us: int
    step_us: int
    """From one start to the next. Both this and the length are medians."""
    regular: bool
    checked: bool
    """Whether a person has signed off every value."""

    @property
    def reference(self) -> datetime:
        return datetime(self.start.year, 1, 1, tzinfo=UTC)


def _period_code(length_us: int) -> str:
    """In the largest unit that gives the length to within a twentieth, such as 3h or 1y."""
    for unit, unit_us in _UNITS_US.items():
        count = round(length_us / unit_us)
        if count and abs(count * unit_us - length_us) <= length_us / 20:
            return f"{count}{unit}"
    return f"{round(length_us / 1e6)}s"


def _listed(*texts: str) -> str:
    return ", ".join('"{}"'.format(text.replace('"', '""')) if set(',:"') & set(text) else text for text in texts)


def _variables(components: list[str], with_uncertainty: bool) -> list[tuple[str, str, str]]:
    """Each column's description, missing value and title."""
    variables = [("end_time of measurement, days from the file reference point", "99999.999999", "endtime")]
    for component in components:
        title, missing = component.removeprefix("pollen_"), f"{MISSING_VALUE:.3f}"
        variables.append((f"{component}, 1/m3, Statistics=arithmetic mean", missing, title))
        if with_uncertainty:
            variables.append((f"{component}, 1/m3, Statistics=uncertainty", missing, f"{title}_unc"))
        subject = f" {component}" * (len(components) > 1 and not with_uncertainty)  # as EBAS names a flag of one column
        variables.append((f"numflag{subject}, no unit", "9.999999999", f"flag_{title}"))
    return variables


def _keys(
    extract: Extract, settings: EbasSettings, components: list[str], outline: Outline
) -> list[tuple[str, object]]:
    station, lab, level = extract.station, settings.laboratory_code, "2" if outline.checked else "1.5"
    start, now = f"{outline.start:%Y%m%d%H%M%S}", f"{extract.now:%Y%m%d%H%M%S}"
    period, step = _period_code(to_us(outline.end) - to_us(outline.start)), _period_code(outline.step_us)
    component, method = components[0] if len(components) == 1 else "", f"{lab}_{settings.method}"
    name = [settings.station_code, start, now, "pollen_monitor", component, "aerosol", period, step]
    name += [f"{lab}_{settings.instrument_name}", method, f"lev{level}", "nas"]
    return [
        ("Data definition", "EBAS_1.1"),
        ("Data license", _listed(settings.licence)),
        ("Set type code", "TU" if outline.regular else "TI"),
        ("Timezone", "UTC"),
        ("File name", ".".join(name)),
        ("File creation", f"{now}000000"),
        ("Startdate", start),
        ("Revision date", now),
        ("Version description", "signed off by the operator" if outline.checked else "automatic, not checked"),
        ("Data level", level),
        ("Period code", period),
        ("Resolution code", step),
        ("Sample duration", _period_code(outline.length_us)),
        ("Station code", settings.station_code),
        ("Platform code", settings.platform_code or f"{settings.station_code[:-1]}S"),
        ("Station latitude", station.latitude),
        ("Station longitude", station.longitude),
        ("Station altitude", None if station.altitude_m is None else f"{station.altitude_m} m"),
        ("Regime", "IMG"),
        ("Component", component),
        ("Unit", "1/m3"),
        ("Matrix", "aerosol"),
        ("Laboratory code", lab),
        ("Instrument type", "pollen_monitor"),
        ("Instrument name", settings.instrument_name),
        ("Method ref", method),
        *(("Originator", person + ", " * 9) for person in settings.originators),
        *(("Submitter", person + ", " * 9) for person in settings.submitters or settings.originators),
        ("Comment", "SIMULATED values and not measurements" if extract.series.simulated else None),
    ]


def header(extract: Extract, settings: EbasSettings, components: list[str], outline: Outline) -> str:
    descriptions, missing, titles = zip(*_variables(components, not extract.series.imported), strict=True)
    keys = _keys(extract, settings, components, outline)
    comments = [f"{key + ':':<21}{value}" for key, value in keys if value is not None]
    comments.append(" ".join(["starttime", *titles]))
    names = (settings.laboratory_code, settings.laboratory_name, settings.laboratory_acronym, settings.laboratory_unit)
    lines = [
        "; ".join(settings.originators),
        _listed(*names, settings.address, "", settings.zip_code, settings.city, settings.country),
        "; ".join(settings.submitters or settings.originators),
        " ".join(settings.projects),
        "1 1",
        f"{outline.reference:%Y %m %d} {extract.now:%Y %m %d}",
        f"{outline.step_us / DAY_US:.6f}" if outline.regular else "0",
        "days from file reference point",
        str(len(descriptions)),
        " ".join("1" * len(descriptions)),
        " ".join(missing),
        *descriptions,
        "0",
        str(len(comments)),
        *comments,
    ]
    return "\n".join([f"{len(lines) + 1} 1001", *lines, ""])
