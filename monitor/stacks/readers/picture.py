"""PNG, JPEG and BMP pictures."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pollenmon.monitor.stacks.recording import Recording, Selection, choose

_DEEP_GRAY = {"I;16": np.uint16, "I": np.int32}


@contextmanager
def open_recording(path: Path, scene: int | str | None) -> Iterator[Recording]:
    choose("scene", scene, 1)
    with Image.open(path, formats=("PNG", "JPEG", "BMP", "TIFF")) as image:
        mode = image.mode if image.mode in _DEEP_GRAY else "L" if image.mode in ("1", "L", "LA") else "RGB"

        def load(selection: Selection) -> NDArray[Any]:
            return np.array(image.convert(mode))

        sizes = {"Y": image.height, "X": image.width} | ({"S": 3} if mode == "RGB" else {})
        yield Recording(image.format or "", sizes, np.dtype(_DEEP_GRAY.get(mode, np.uint8)), load)
