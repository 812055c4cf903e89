"""Results go to standard output, progress and remarks to standard error."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from textwrap import wrap

from pollenmon.progress import Progress

_NARROWEST = 20


def print_json(value: object) -> None:
    """Dataclasses, dates, paths and arrays are written as they are; NaN becomes null."""
    import orjson

    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_APPEND_NEWLINE
    sys.stdout.write(orjson.dumps(value, default=str, option=options).decode())


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Cells are plain text, never markup. None is shown as a dash, and nothing is cut short."""
    lines = [list(columns), *(["–" if cell is None else _printable(str(cell)) for cell in row] for row in rows)]
    widths = _fitted([max(map(len, column)) for column in zip_longest(*lines, fillvalue="")])
    lines.insert(1, ["─" * width for width in widths])
    if title:
        print(_printable(title))
    for cells in lines:
        folded = [
            wrap(cell, width) if len(cell) > width else [cell] for cell, width in zip(cells, widths, strict=False)
        ]
        for parts in zip_longest(*folded, fillvalue=""):
            print("  ".join(map(str.ljust, parts, widths)).rstrip())


def interval_text(lower: float | None, upper: float | None) -> str | None:
    if lower is None:
        return None
    return f"{lower:.1f} or more" if upper is None else f"{lower:.1f} to {upper:.1f}"


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def _fitted(widths: list[int]) -> list[int]:
    """On a terminal, the widest columns give way until the table fits."""
    room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1) if sys.stdout.isatty() else sum(widths)
    while sum(widths) > room and max(widths) > _NARROWEST:
        widths[widths.index(max(widths))] -= 1
    return widths


def remark(text: str) -> None:
    print(text, file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A `Progress` that draws one bar for each stage."""
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        redirect_stdout=False,
    ) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield report
