"""CSV with one row for each interval and taxon."""

import csv
import io
import itertools
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import orjson

from pollenmon.monitor.aerobiology.values import Values
from pollenmon.monitor.exchange.exports.extract import ExportFile, Extract, utc_texts

HEADER = (
    "station,series,simulated,start,end,taxon,concentration,lower,upper,count,analysed_volume_m3,"
    "raw_concentration,coverage,revision,provisional,flags,model\n"
)


@lru_cache(maxsize=4096)
def _cells(*texts: str) -> str:
    """Quoted where need be, and never taken for a formula by a spreadsheet."""
    line = io.StringIO()
    csv.writer(line).writerow(
        "'" + text if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text for text in texts
    )
    return line.getvalue().removesuffix("\r\n")


def _numbers(values: Values) -> list[str]:
    """Each cell's numbers as text. The JSON writer does that ten times as fast as `format`."""
    volume = np.broadcast_to(values.analysed_volume_m3[:, None], values.cells.shape)
    concentration, lower, upper, raw = (term.round(6) for term in (values.concentration, *values.bounds, values.raw))
    revision = values.revision.astype(np.float64)
    terms = [concentration, lower, upper, values.count, volume.round(9), raw, values.coverage, revision]
    text = orjson.dumps(np.stack(terms, axis=-1).reshape(-1, len(terms)), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text.replace("null", "").replace(".0,", ",").replace(".0]", "]")[2:-2].split("],[")


def _lines(extract: Extract) -> Iterator[bytes]:
    yield HEADER.encode()
    source = _cells(extract.series.station, extract.series.name, str(extract.series.simulated).lower())
    taxa = [_cells(taxon) for taxon in extract.taxa]
    for values in extract.stretches(extract.taxa) if taxa else ():
        heads = map(f"{source},{{}},{{}}".format, utc_texts(values.start), utc_texts(values.end))
        words = zip(values.provisional.tolist(), values.flags, values.models, strict=True)
        tails = (
            _cells(str(provisional).lower(), " ".join(flags), " ".join(models)) for provisional, flags, models in words
        )
        rows = zip(itertools.product(zip(heads, tails, strict=True), taxa), _numbers(values), strict=True)
        yield "".join([f"{head},{taxon},{numbers},{tail}\n" for ((head, tail), taxon), numbers in rows]).encode()


def files(extract: Extract) -> list[ExportFile]:
    return [ExportFile(".csv", "text/csv; charset=utf-8", _lines(extract))]
