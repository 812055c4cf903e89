import pytest
from hypothesis import given
from hypothesis import strategies as st

from pollenmon import taxa
from pollenmon.errors import InputError


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Gramineae", "poaceae"),
        ("grass", "poaceae"),
        ("GRÄSER", "poaceae"),
        ("Birke", "betula"),
        (" Betula sp. ", "betula"),
        ("Beifuss", "artemisia"),
        ("Alnus viridis", "alnus_viridis"),
        ("Total pollen", "total"),
        ("Zea mays", "zea_mays"),
        ("スギ", "スギ"),
    ],
)
def test_names_as_people_write_them_give_the_id(name, expected):
    assert taxa.taxon_id(name) == expected


def test_no_name_belongs_to_two_taxa():
    for taxon in taxa.TAXA.values():
        assert {taxa.known_id(name) for name in (taxon.name, taxon.english, *taxon.synonyms)} == {taxon.id}


@given(st.from_regex(r"[A-Za-zäéß][A-Za-zäéß0-9 _.-]{0,20}", fullmatch=True))
def test_an_id_is_its_own_id(name):
    assert taxa.taxon_id(taxa.taxon_id(name)) == taxa.taxon_id(name)


def test_a_name_without_letters_is_refused():
    with pytest.raises(InputError, match="cannot name a taxon"):
        taxa.taxon_id("--")


def test_sums_hold_only_the_taxa_that_are_present():
    assert taxa.sums_of(["poaceae", "betula", "quercus", "unknown"]) == {
        "all_trees": ["betula", "quercus"],
        "allergenic": ["betula", "poaceae"],
        "total": ["betula", "poaceae", "quercus"],
    }
