import pytest
from pydantic import ValidationError

from pollenmon.monitor.aerobiology.levels import SCHEMES, LevelScheme


@pytest.mark.parametrize(
    ("scheme", "taxon", "mean", "level"),
    [
        ("meteoswiss", "betula", 0, "none"),
        ("meteoswiss", "betula", 10.9, "low"),
        ("meteoswiss", "betula", 11 - 1e-14, "moderate"),
        ("meteoswiss", "betula", 299, "high"),
        ("meteoswiss", "alnus", 299, "very_high"),
        ("meteoswiss", "betula", None, None),
        ("meteoswiss", "artemisia", 50, None),
        ("pollen.lu", "artemisia", 7, "high"),
    ],
)
def test_a_level_begins_at_its_threshold(scheme, taxon, mean, level):
    assert SCHEMES[scheme].level(taxon, mean) == level


def test_an_own_scheme_takes_any_name_of_a_taxon():
    assert (
        LevelScheme(name="clinic", levels=["calm", "alert"], thresholds={"Birke": [50]}).level("betula", 50) == "alert"
    )


@pytest.mark.parametrize("limits", [[50], [50, 20], [0, 20]])
def test_thresholds_must_rise_and_match_the_levels(limits):
    with pytest.raises(ValidationError, match="2 rising thresholds"):
        LevelScheme(name="clinic", levels=["a", "b", "c"], thresholds={"betula": limits})
