"""The tables. Each module here declares some on the shared metadata."""

import importlib
import pkgutil

from sqlalchemy import MetaData

from pollenmon.monitor.store.schema import metadata


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata
