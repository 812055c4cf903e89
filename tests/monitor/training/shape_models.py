"""A small reference of plain shapes and its model, made once in each process."""

from functools import cache

from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.monitor.training.reference import Example
from pollenmon.monitor.training.train import TrainOptions, train
from tests.monitor.recognition.shapes import example_of

LABELS = {"betula": "three", "alnus": "five", "populus": "smooth", "spores": "filled"}


@cache
def examples(each=8):
    return tuple(
        Example(label, example_of(kind, n, modality="confocal", notes={"slide": f"slide{n % 2}"}), f"day{n // 3}-{n}")
        for label, kind in LABELS.items()
        for n in range(each)
    )


@cache
def shape_model():
    return train(examples(), TrainOptions(groups={"Betulaceae": ["Birch", "ALNUS"]}))


def write_reference(folder, each=4):
    for example in examples(each):
        write_stack(folder / example.label / f"{example.name}.ome.tif", example.source)
    return folder
