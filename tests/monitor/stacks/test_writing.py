import io
from dataclasses import replace

import numpy as np

from pollenmon.monitor.stacks.reading import read_stack
from pollenmon.monitor.stacks.writing import encode_stack, with_notes
from pollenmon.stack import Stack


def test_notes_are_added_to_a_file_as_text_and_the_rest_of_it_stays(tmp_path):
    stack = Stack(np.arange(4 * 8 * 8, dtype=np.uint16).reshape(4, 8, 8), (1.0, 0.5, 0.5), (0.0, 3.0, 4.0))
    first, later = {"by": "A & <B>", "slide": "old"}, {"slide": 'Zürich "</M>" &amp; \\1'}
    encode_stack(file := io.BytesIO(), replace(stack, simulated=True, notes=first), compress=True)
    (path := tmp_path / "noted.ome.tif").write_bytes(with_notes(file.getvalue(), later))
    read = read_stack(path)
    assert (read.notes, read.simulated) == (first | later, True)
    assert (read.voxel_size_um, read.origin_um) == (stack.voxel_size_um, stack.origin_um)
    np.testing.assert_array_equal(read.voxels, stack.voxels)


def test_a_file_that_was_cut_short_takes_no_notes_and_stays_as_it_is():
    encode_stack(file := io.BytesIO(), Stack(np.ones((3, 8, 8), "u2")), compress=True)
    for length in (0, 6, 30, 400):
        assert with_notes(file.getvalue()[:length], {"slide": "a"}) == file.getvalue()[:length]
