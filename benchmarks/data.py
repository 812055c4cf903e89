"""Where the real images and series are, and where rendered sets are kept between runs."""

import os
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[1]
DATA_FOLDER = Path(os.environ.get("POLLENMON_DATA", _CHECKOUT.parent / "shared" / "data"))
CACHE_FOLDER = _CHECKOUT / "build" / "benchmarks"
