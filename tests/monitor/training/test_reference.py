import pytest

from pollenmon.errors import InputError
from pollenmon.monitor.training.classes import class_infos
from pollenmon.monitor.training.options import TrainOptions
from pollenmon.monitor.training.reference import Reference, read_reference


@pytest.fixture
def folder(tmp_path):
    for name in ("Betula/g10.TIF", "Betula/g2.tif", "Betula/._g2.tif", "Betula/old/g.tif", "notes.txt", ".git/a.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "empty").mkdir()
    return tmp_path


def test_examples_are_listed_in_natural_order_and_strays_are_named(folder):
    reference = read_reference(folder)
    assert [(one.label, one.title) for one in reference.examples] == [("Betula", "g2.tif"), ("Betula", "g10.TIF")]
    strays = {reason.split(": ")[0].removeprefix(f"{folder}/") for reason in reference.skipped}
    assert strays == {"Betula/._g2.tif", "Betula/old", "notes.txt", ".git", "empty"}


def test_the_classes_file_is_read_as_windows_saves_it(folder):
    (folder / "Classes.toml").write_bytes(b'\xef\xbb\xbfnot_pollen = ["x"]\r\n[groups]\r\ntrees = ["Betula"]\r\n')
    reference = read_reference(folder)
    assert (reference.not_pollen, reference.groups) == ({"x"}, {"trees": ("Betula",)})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("not_polen = []", "not_polen is not understood"),
        ('not_pollen = "x"', "must be a list"),
        ('[groups]\nnot_pollen = ["x"]', "above"),
        ("not_pollen = [", "classes.toml"),
    ],
)
def test_a_bad_classes_file_names_the_cause(folder, text, cause):
    (folder / "classes.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_reference(folder)


def test_a_name_that_says_so_is_not_pollen():
    labels = ["Debris", "fungal spores", "not_pollen", "Non-pollen", "other", "Sporobolus", "other pollen", "Betula"]
    infos = class_infos(labels, Reference(()), TrainOptions())
    assert [info.label for info in infos if info.pollen] == ["Sporobolus", "other pollen", "Betula"]
