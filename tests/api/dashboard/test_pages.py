import csv
import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.waiting import wait_until
from pollenmon.monitor.aerobiology.intervals import DAY_US, Day, to_us
from pollenmon.monitor.station.scanning.faults import ScanFault
from pollenmon.monitor.station.status import Condition
from pollenmon.monitor.store.values.imports import import_values
from tests.api.dashboard.site import running_site
from tests.monitor.station.harness import at
from tests.monitor.store.filling import add_sample, add_station

NAME = "Roof <b>north</b> </script>"
PAGES = ["now", "history", "health", "review", "review/audit", "review/periods", "review/trail", "learning/models"]


def add_archive(station):
    """Sixty days of 100 grains/m³, without the twenty in the middle."""
    starts = to_us(at(-10) - timedelta(days=60)) + DAY_US * np.r_[0:20, 40:60]
    with station.store.write() as db:
        import_values(
            db, station.id, "archive", starts, starts + DAY_US, ["corylus"], np.full((40, 1), 100.0), day=Day()
        )


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The lamp is dead for the second sample's scan. Another station in the database has long been silent."""
    faults = [{"kind": "lamp_dead", "start": at(1.9), "end": at(2.99)}]
    changes = {"station": {"name": NAME, "timezone": "Asia/Tokyo"}, "microscope": {"faults": faults}}
    with running_site(tmp_path_factory.mktemp("station"), changes) as site:
        site.run_until(at(4.5))
        add_archive(site.station)
        add_sample(site.station.store, add_station(site.station.store, "valley"), at(-30), {"alnus": 7})
        yield site


def birch_count(site):
    return sum(item["count"] or 0 for item in site.values("betula"))


def region(page, name):
    return page.get_by_role("region", name=name)


def test_now_shows_the_values_and_follows_the_station(site, visit):
    page = visit(site, "now")
    expect(page.locator(".station")).to_have_text(f"{NAME} Simulated")
    expect(region(page, "Latest field").locator("image")).to_be_visible()
    site.run(hours=1)

    current = site.get("/api/v1/current")
    latest = current | next(value for value in current["values"] if value["taxon"] == "betula")
    tokyo_hour = (int(latest["start"][11:13]) + 9) % 24
    expect(page.locator(".heading")).to_contain_text(re.compile(f", {tokyo_hour:02}:00 ?–"))
    row = page.get_by_role("row").filter(has_text="Betula")
    expect(row).to_contain_text(f"–{latest['upper']:.0f}")
    assert float(row.locator(".reading").inner_text()) == pytest.approx(latest["concentration"], abs=0.5)
    expect(row.locator(".bars path")).to_have_attribute("d", re.compile("M115 24h"))  # The last hour of 24.


def test_page_says_when_it_has_lost_the_station(site, visit):
    page = visit(site, "now", tolerated="ERR_INTERNET_DISCONNECTED")
    expect(region(page, "Concentrations")).to_be_visible()
    page.wait_for_load_state("networkidle")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("has not answered")
    page.context.set_offline(False)
    expect(page.get_by_text("Connection lost")).to_be_hidden()


def test_history_draws_a_gap_as_a_gap(site, visit):
    page = visit(site, "history?series=archive&days=all")
    expect(region(page, "Season").get_by_role("button", name="Corylus")).to_be_visible()
    inked = """(at) => {
        const canvas = document.querySelector("canvas");
        const column = canvas.getContext("2d").getImageData(at * canvas.width, 0, 1, canvas.height).data;
        return column.some((red, i) => i % 4 === 0 && column[i + 1] > red + 50);
    }"""
    wait_until(lambda: page.locator("canvas").count() and page.evaluate(inked, 0.2), "the line")
    assert [page.evaluate(inked, at) for at in (0.5, 0.8)] == [False, True]


def test_history_zooms_reads_out_and_downloads(site, visit):
    page = visit(site, "history?taxa=betula&days=all")
    plot = page.locator(".plot")
    plot.press("ArrowLeft")
    expect(page.locator("figcaption")).to_contain_text(f"–{site.values()[-1]['upper']:.0f})")

    page.get_by_role("button", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    rows = [row for row in csv.DictReader(download.value.path().read_text().splitlines()) if row["taxon"] == "betula"]
    assert sum(int(row["count"] or 0) for row in rows) == birch_count(site)

    plot.drag_to(plot, source_position={"x": 150, "y": 100}, target_position={"x": 600, "y": 100})
    expect(page).to_have_url(re.compile(r"from=\d+&to=\d+"))
    page.get_by_role("button", name="Table").click()
    expect(page.get_by_role("row").filter(has_text="no value")).to_contain_text("Lamp dead")


def test_health_logs_the_fault_and_sets_the_mode(site, visit):
    page = visit(site, "health")
    expect(region(page, "Readings").get_by_role("heading", name="Lamp")).to_be_visible()
    expect(region(page, "Event log")).to_contain_text("Cleared")
    expect(page.get_by_role("list", name="Devices")).to_contain_text("Lamp: ok")
    for button, verdict in (("Pause", "Paused"), ("Maintenance", "In maintenance")):
        page.get_by_role("button", name=button).click()
        page.get_by_label("Reason, for").fill("new <i>filter</i>")
        page.keyboard.press("Enter")
        expect(page.locator(".verdict h2")).to_have_text(verdict)
    expect(region(page, "Event log")).to_contain_text("Paused: new <i>filter</i> · operator")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    site.run(hours=1)


def test_health_marks_the_part_that_a_condition_names(site, visit, monkeypatch):
    report = site.station.live_report()
    conditions = [ScanFault("lamp_dead", "dark").condition, Condition("source_stalled", "fault", "stuck", "Restart.")]
    monkeypatch.setattr(site.station, "live_report", lambda: replace(report, conditions=conditions))
    devices = visit(site, "health").get_by_role("list", name="Devices").get_by_role("listitem")
    expect(devices.filter(has_text="fault")).to_have_text(["Lamp: fault", "Daemon: fault"])


def test_gallery_relabels_in_bulk_by_key_and_undoes(site, visit):
    page, before = visit(site, "review/gallery?label=betula"), birch_count(site)
    expect(page.get_by_role("button", name="8 Debris")).to_be_enabled()
    page.locator(".gallery button").first.focus()
    for key in ("Space", "ArrowRight", "Space"):
        page.keyboard.press(key, delay=30)
    expect(page.locator(".gallery .selected")).to_have_count(2)
    page.keyboard.press("8")
    expect(page.locator(".toast")).to_have_text("2 particles labelled Debris")
    assert birch_count(site) == before - 2

    page.keyboard.press("u")
    expect(page.locator(".toast")).to_have_text("Undone")
    assert birch_count(site) == before
    page.get_by_role("link", name="Trail").click()
    expect(page.get_by_role("row").nth(1)).to_contain_text("Undone by operator")


def test_one_grain_is_focused_through_compared_and_labelled(site, visit):
    grain = next(g for g in site.get("/api/v1/review/grains", label="betula")["items"] if has_stack(site, g["id"]))
    detail = site.get(f"/api/v1/grains/{grain['id']}")
    page = visit(site, f"review/gallery?label=betula&grain={grain['id']}")
    dialog = page.get_by_role("dialog", name=f"Particle {grain['id']}")
    expect(dialog.get_by_role("img", name="Side view")).to_have_count(2)
    expect(dialog.locator(".neighbours li").first).to_have_text("Betula")

    pores = dialog.locator(".above .pore")
    expect(pores).to_have_count(len(detail["pores_um"]))
    drawn = [float(pores.first.get_attribute(name)) for name in ("cy", "cx")]
    assert drawn == pytest.approx(np.add(detail["pores_um"][0][1:], 0.2))

    plane = dialog.locator(".window").get_attribute("viewBox")
    page.keyboard.press("ArrowUp")
    expect(dialog.locator(".window")).not_to_have_attribute("viewBox", plane)

    page.keyboard.press("l")
    page.get_by_label("Taxon or kind").fill("Birke")
    page.keyboard.press("Enter")
    expect(dialog).to_be_hidden()
    assert site.get(f"/api/v1/grains/{grain['id']}")["corrected_label"] == "betula"
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def has_stack(site, grain_id):
    return site.get(f"/api/v1/grains/{grain_id}")["image"]["shape"][0] > 1


def test_audit_is_answered_blind_and_gives_scores(site, visit):
    page = visit(site, "review/audit")
    page.get_by_role("button", name="Draw an audit").click()
    page.get_by_label("Particles").fill("6")
    page.keyboard.press("Enter")
    expect(region(page, "What is this?")).to_contain_text("to go")
    for grain in site.get("/api/v1/audits/queue")["grains"]:
        label = site.get(f"/api/v1/grains/{grain}")["label"]
        page.locator(f"[data-id='{grain}']").get_by_role("button", name="Label as").click()
        page.get_by_label("Taxon or kind").fill(label)
        page.keyboard.press("Enter")
    expect(page.get_by_text("The audit queue is empty")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="Betula")).to_contain_text("100 %")


def test_period_is_voided_in_the_stations_zone_and_reverted(site, visit):
    page = visit(site, "review/periods")
    page.get_by_role("button", name="Correct a period").click()
    page.get_by_label("What to do").select_option("void")
    page.get_by_label("From (Asia/Tokyo)").fill("2024-04-14T19:00")
    page.get_by_label("Until").fill("2024-04-14T20:00")
    page.get_by_label("Reason").fill("blocked inlet")
    page.get_by_role("button", name="Apply").click()
    expect(region(page, "Samples").get_by_role("row").last).to_contain_text("Voided")
    assert ["voided" in item["flags"] for item in site.values()[:2]] == [True, False]

    page.get_by_role("button", name="Revert").click()
    expect(region(page, "Corrections")).to_contain_text("Reverted by operator")
    assert site.values()[0]["concentration"] > 0


def test_network_leads_to_a_stale_station_and_its_fault(site, visit):
    page = visit(site, "network")
    row = page.get_by_role("row").filter(has_text="valley")
    expect(row).to_contain_text(re.compile("Fault.*70.*Stale"))
    row.get_by_role("link", name="valley").click()
    expect(page.get_by_text("do not tell what is in the air now")).to_be_visible()
    page.get_by_role("link", name="What to do").click()
    expect(page.get_by_role("list", name="Reasons")).to_contain_text("pollenmon run")
    expect(page.get_by_role("button", name="Pause")).to_be_hidden()


def test_visitor_sees_concentrations_and_logs_in_for_the_rest(site, visit):
    page = visit(site, "now", logged_in=False, tolerated="401")
    expect(region(page, "Concentrations")).to_contain_text("Betula")
    expect(region(page, "Latest field")).to_be_hidden()
    page.get_by_role("link", name="Review").click()
    page.get_by_role("main").get_by_role("link", name="Log in").click()
    page.get_by_label("Name").fill("operator")
    page.get_by_label("Password").fill("not the password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Password").fill(site.password)
    page.keyboard.press("Enter")
    expect(region(page, "Latest field")).to_be_visible()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()


def test_every_page_fits_a_phone_in_the_dark(site, visit):
    page = visit(site, "network", width=360)
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 19)")
    for path in PAGES:
        page.evaluate("(path) => new Promise((done) => { onhashchange = done; location.hash = path })", f"#/{path}")
        expect(page.locator(".card").first).to_be_visible()
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path
        cut_off = "() => [...document.querySelectorAll('td button')].some((b) => b.getBoundingClientRect().right > 360)"
        assert not page.evaluate(cut_off), path
