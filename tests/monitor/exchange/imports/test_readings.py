from datetime import date

import numpy as np
import openpyxl
import pytest

from pollenmon.errors import InputError
from pollenmon.monitor.aerobiology.intervals import HOUR_US, Day
from pollenmon.monitor.exchange.imports.options import ImportOptions
from pollenmon.monitor.exchange.imports.readings import read_concentrations

ZURICH = {"timezone": "Europe/Zurich"}


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.replace("¶", "\n").encode())
        return read_concentrations(path, ImportOptions(**options), Day("Europe/Zurich"))

    return run


def only(readings):
    (values,) = readings.sites.values()
    return values


def starts(values):
    return np.datetime_as_string(values.start_us.view("datetime64[us]"), "h").tolist()


def hours(values):
    return ((values.end_us - values.start_us) // HOUR_US).tolist()


def assert_is_the_clean_table(readings):
    values = only(readings)
    columns = [values.taxa.index(taxon) for taxon in ("betula", "poaceae")]
    assert (starts(values), hours(values)) == (["2023-03-24T23", "2023-03-25T23"], [24, 23])
    np.testing.assert_array_equal(values.concentration[:, columns], [[1234.5, 0], [np.nan, 3]])


@pytest.mark.parametrize(
    "text",
    [
        "date,betula,poaceae¶2023-03-25,1234.5,0¶2023-03-26,,3",
        "\ufeffsep=;¶Pollen 2023, roof;;¶¶Datum;Birke (Pollen/m³);GRÄSER¶"
        "25.03.2023;1.234,5;0\r¶;;¶26.03.2023;-;3¶Summe;1;3",
        "Day\tGramineae\tBetula sp.\tTemp¶\tn/m3\tn/m3\tC¶"
        "3/26/2023\t3\t-9999\t4¶3/25/2023\t0\t1'234.5\t5¶Source: lab, 2023",
        'year, month, day, pollen_betula, grass grains/m3¶2023, 3, 25, "1,234.5", 0¶2023, 3, 26, NA, 3¶',
        "taxon,date,value¶birch,2023-03-25,1234.5¶Grass,2023-03-25,0¶poaceae,2023-03-26,3¶poaceae,2023-03-26,3",
        "site,date,betula,poaceae¶Genève,20230325.0,1234.5,0¶GENE\u0300VE.,20230326.0,,3",
        "from|to|Betula|Poaceae¶2023-03-25|2023-03-25|1234.5|0¶2023-03-26|2023-03-26|n/a|3",
        "start,end,Betula,Poaceae¶2023-03-25,2023-03-26,1234.5,0¶2023-03-26,2023-03-27,,3",
        "Date,Trees,Grasses¶,Betula,Poaceae¶25 Mar 2023,1234.5,0¶Mar 26 2023,,3",
        ",Betula,Poaceae¶2023-03-25 00:00:00,1234.5,0¶2023-03-26 00:00:00,,3",
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(read, text):
    assert_is_the_clean_table(read(text))


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About", "these counts"])
    sheet = book.create_sheet("2023")
    for row in (["Title"], [], [None, "Date", "Betula", "Grass"], [None, date(2023, 3, 25), 1234.5, 0]):
        sheet.append(row)
    sheet.append([None, "26.03.2023", None, "3"])
    book.save(tmp_path / "a.xlsx")
    assert_is_the_clean_table(read_concentrations(tmp_path / "a.xlsx", ImportOptions(**ZURICH)))
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        read_concentrations(tmp_path / "a.xlsx")
    assert_is_the_clean_table(read_concentrations(tmp_path / "a.xlsx", ImportOptions(sheet="2023", **ZURICH)))


def test_another_encoding_is_an_option(read):
    text = "Datum;Birke;Gräser\n25.03.2023;1234,5;0\n26.03.2023;;3\n"
    assert_is_the_clean_table(read(text.encode("cp1252"), encoding="cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        read(text.encode("cp1252"))


def test_unknown_columns_are_named_and_can_be_taken(read):
    text = "date,Betula,Alternaria,wind¶2023-04-01,1,2,3"
    assert read(text).skipped_columns == ["Alternaria", "wind"]
    assert only(read(text, take=["alternaria"])).taxa == ["betula", "alternaria"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_hour_that_the_clocks_repeat_is_two_hours(read, order):
    rows = [f"2023-10-29,{hour},{value}" for value, hour in enumerate([1, 2, 2, 3])]
    values = only(read("¶".join(["date,hour,betula", *rows[::order]]), stamp="start", **ZURICH))
    assert starts(values) == ["2023-10-28T23", "2023-10-29T00", "2023-10-29T01", "2023-10-29T02"]
    assert values.concentration[:, 0].tolist() == [0, 1, 2, 3]


def test_stamps_that_follow_the_clocks_give_a_shorter_interval_in_spring_and_a_gap_stays_one(read):
    rows = [f"2023-03-26 {hour}:00,1" for hour in (0, 6, 12, 18)] + ["2023-03-27 12:00,1"]
    values = only(read("¶".join(["time,betula", *rows]), stamp="end", **ZURICH))
    assert (starts(values)[1], hours(values)) == ("2023-03-25T23", [6, 5, 6, 6, 6])


def test_a_date_with_two_times_of_day(read):
    values = only(read("date,from,to,betula¶2023-04-01,20:00,22:00,1¶2023-04-01,22:00,00:00,2", timezone="UTC+1"))
    assert (starts(values), hours(values)) == (["2023-04-01T19", "2023-04-01T21"], [2, 2])


def test_a_header_may_name_the_zone_and_the_end(read):
    assert starts(only(read("End (UTC),betula¶2023-04-01 01:00,1¶2023-04-01 02:00,1"))) == [
        "2023-04-01T00",
        "2023-04-01T01",
    ]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("time,betula¶2023-04-01 01:00,1¶2023-04-01 02:00,1", {}, "--stamp.*--timezone"),
        ("time,betula¶2023-04-01 01:00,1¶2023-04-01 02:00,1", {"stamp": "end"}, "--timezone"),
        ("time,betula¶2023-04-01T01:00Z,1", {"stamp": "end"}, "--interval-minutes"),
        ("time,betula¶2023-03-26 02:00,1¶2023-03-26 03:00,1", {"stamp": "end", **ZURICH}, "skip 2023-03-26 02:00"),
        ("date,betula¶01/02/2023,1", {}, "--dates"),
        ("date;betula¶2023-04-01;1.234", {}, "--decimal"),
        ("date,betula¶2023-04-01,1¶2023-04-02,many", {}, "line 3, column betula: 'many'"),
        ("date,betula¶2023-04-01,1¶2023-04-31,1", {}, "line 3.*not a date"),
        ("date,betula¶2023-04-01,1¶,1", {}, "line 3.*not a date"),
        ("date,betula¶2023-04-01,-1", {}, "line 2.*--missing"),
        ("date,betula¶2023-04-01,12,5", {}, "line 2 has more cells"),
        ("date,betula¶2023-04-01,1¶2023-04-01,2", {}, "line 2: betula .* another value"),
        ("date,betula,birch¶2023-04-01,1,2", {}, "both betula"),
        (
            "start,end,betula¶2023-04-01T00:00Z,2023-04-01T02:00Z,1¶2023-04-01T01:00Z,2023-04-01T03:00Z,1",
            {},
            "line 3.*overlaps",
        ),
        ("date,betula (grains/L)¶2023-04-01,1", {}, "grains/m³"),
        ("date,betula¶", {}, "no rows"),
        ("date,wind¶2023-04-01,1", {}, "no header"),
        ("", {}, "no header"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_cause(read, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **options)
