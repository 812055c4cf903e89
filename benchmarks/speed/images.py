"""The CPU time of one real 2D image, from file to verdict."""

from benchmarks.data import DATA_FOLDER
from benchmarks.timing import Row, cpu_seconds, print_rows
from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.training.reference import read_reference
from pollenmon.monitor.training.train import train


def milliseconds(name: str) -> float:
    examples = read_reference(DATA_FOLDER / "images" / name).examples
    model, paths = train(examples[::4]), [example.source for example in examples[1 :: len(examples) // 100]]
    return 1e3 * cpu_seconds(lambda: [model.judge(read_stack(path)) for path in paths]) / len(paths)


def measure() -> list[Row]:
    if not DATA_FOLDER.is_dir():
        return [Row("One real 2D image, from file to verdict", "the images are absent", "≤ 10 ms")]
    times = {name: milliseconds(name) for name in ("classifynder", "polen23e", "pollen13k")}
    measured = ", ".join(f"{name} {time:.1f} ms" for name, time in times.items())
    return [Row("One real 2D image, from file to verdict", measured, "≤ 10 ms", max(times.values()) <= 10)]


if __name__ == "__main__":
    print_rows(measure())
