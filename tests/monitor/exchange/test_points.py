import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon.errors import InputError
from pollenmon.monitor.exchange.points import read_points
from pollenmon.monitor.stacks.writing import write_stack
from pollenmon.stack import Stack

STACK = Stack(np.zeros((20, 60, 80), np.uint8), (1.0, 0.4, 0.4))
POINTS = np.array([[3, 11, 70], [15, 52, 8]])


def read(folder, text, unit=None, stack=STACK):
    (folder / "points.csv").write_text(text)
    return read_points(folder / "points.csv", stack, unit)


@pytest.mark.parametrize(
    "text",
    [
        "z,y,x\n3,11,70\n15,52,8\n",
        "3,11,70\n15,52,8",
        "Pores of grain 1\n\nX;Y;Z;note\n70,0;11,0;3,0;a\n;;;\n8;52;15;b\n",
        "z (µm),y (µm),x (µm)\n3,4.4,28\n15,20.8,3.2\n",
        "index,axis-0,axis-1,axis-2\n0.0,3.0,11.0,70.0\n1.0,15.0,52.0,8.0\n",
        "index,axis-0,axis-1,axis-2,axis-3\n0,1,3,11,70\n1,1,15,52,8\n",
        " ,Area,Mean,X,Y,Slice\n1,0,9,70,11,4\n2,0,9,8,52,16\n",
        " ,Area,Mean,X,Y,Slice\n1,0,9,70.5,11.5,4\n2,0,9,8.5,52.5,16\n",
        " \tX\tY\tCh\tSlice\n1\t28.200\t4.600\t1\t4\n2\t3.400\t21.000\t1\t16\n",
        "Type,Slice,X,Y,Value,C-pos,Z-pos,X(µm),Y(µm),Z(µm)\n1,7,70,11,0,1,4,28,4.4,4\n1,31,8,52,0,1,16,3.2,20.8,16\n",
    ],
    ids=["plain", "bare", "sheet", "µm", "napari", "napari 4D", "Fiji", "Fiji centres", "Fiji µm", "Cell Counter"],
)
def test_every_layout_gives_the_same_points(tmp_path, text):
    assert read(tmp_path, text) == pytest.approx(POINTS)


@given(st.lists(st.tuples(st.floats(0, 19), st.floats(0, 59), st.floats(0, 79)), min_size=1), st.sampled_from(",;\t "))
def test_points_come_back_as_they_were_written(tmp_path_factory, points, separator):
    rounded = np.round(points, 2)
    text = "\n".join(separator.join(map(str, row)) for row in rounded.tolist())
    assert read(tmp_path_factory.mktemp("points"), text) == pytest.approx(np.unique(rounded, axis=0))


def test_a_stack_of_marks_gives_their_centres(tmp_path):
    marks = np.zeros_like(STACK.voxels)
    for z, y, x in POINTS:
        marks[z, y - 1 : y + 2, x - 1 : x + 2] = 255
    write_stack(tmp_path / "marks.ome.tif", Stack(marks))
    assert read_points(tmp_path / "marks.ome.tif", STACK) == pytest.approx(POINTS)


def test_a_fiji_table_that_fits_both_units_asks_which(tmp_path):
    text, stack = "X,Y,Slice\n10,12,4\n", Stack(STACK.voxels, (1.0, 0.5, 0.5))
    with pytest.raises(InputError, match="--points-unit"):
        read(tmp_path, text, stack=stack)
    assert read(tmp_path, text, "um", stack).tolist() == [[3, 24, 20]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y\n1,2\n", "z, y and x"),
        ("z,y,x\n1,,3\n", "line 2 has no value for y"),
        ("z,y,x\n1,two,3\n", "not a number"),
        ("z,y,x\n70,11,3\n", "outside the stack"),
        ("axis-0,axis-1,axis-2,axis-3\n0,1,2,3\n1,1,2,3\n", "several time points"),
    ],
)
def test_bad_points_name_their_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
