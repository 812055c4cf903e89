"""What a test needs from outside the checkout. Its absence is a skip on a user's machine and a failure in CI."""

import os
import shutil

import pytest

from benchmarks.data import DATA_FOLDER


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(f"CI skips nothing, but {reason}")
    pytest.skip(reason)


def program(name, search=None):
    """The path of an installed program."""
    return shutil.which(name) or (search and shutil.which(name, path=search)) or missing(f"{name} is not installed")


def czi_library():
    try:
        from pylibCZIrw import czi
    except ModuleNotFoundError:
        missing("pylibCZIrw is not built for this Python")
    return czi


def real_data_folder():
    if not DATA_FOLDER.is_dir():
        missing("the real images and series are absent: set POLLENMON_DATA to their folder")
    return DATA_FOLDER
