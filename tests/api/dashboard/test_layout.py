"""Pages over stored samples, with no daemon."""

from playwright.sync_api import expect

from pollenmon.monitor.store.database import open_store
from tests.api.dashboard.site import served
from tests.api.rest.serving import client_for
from tests.monitor.store.filling import HOUR, START, add_sample, add_station

COUNTS = {"betula": 400, "amaranthaceae": 120}
HIDDEN_PIXELS = "(tables) => tables.map(({ parentElement: box }) => box.scrollWidth - box.clientWidth)"


def test_tables_of_long_names_and_lower_bounds_fit_a_phone(tmp_path, visit):
    with client_for(tmp_path, now=START + 18 * HOUR) as site, served(site, site.app):
        facts = {"taxa": list(COUNTS), "flags": ["overloaded", "files_set_aside"], "length": 18 * HOUR}
        for station in (site.station.id, add_station(site.station.store, "chaux-de-fonds")):
            add_sample(site.station.store, station, START, COUNTS, **facts)
        factor = {"kind": "factor", "taxon": "amaranthaceae", "value": 9.25, "reason": "against the Hirst trap"}
        site.post("/api/v1/corrections", json=factor).raise_for_status()
        for path, text in {"now": "Very high", "review/periods": "Revert", "network": "Fault"}.items():
            page = visit(site, path, width=360)
            expect(page.locator("table").first).to_contain_text(text)
            assert not any(page.locator("table").evaluate_all(HIDDEN_PIXELS)), path
            page.close()  # Or it would go on asking a server that has gone.


def test_a_networks_server_opens_on_its_stations(tmp_path, visit, postgres):
    with postgres.database() as url, open_store(url) as store:
        add_sample(store, add_station(store, "basel"), START, {"betula": 7})
        with client_for(tmp_path, url, now=START + HOUR) as site, served(site, site.app):
            page = visit(site, "now", tolerated="404")
            page.get_by_role("link", name="basel").click()
            expect(page.get_by_role("row").filter(has_text="Betula")).to_contain_text("70")
            page.close()
