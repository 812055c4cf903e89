from playwright.sync_api import expect

from tests.api.dashboard.site import running_site
from tests.monitor.learning.person import AIR, NEW_STATION, sort_out
from tests.monitor.station.harness import at


def label_first_group(site, page):
    members = site.get("/api/v1/learning/groups")["items"][0]["grains"]
    name, strays = sort_out(site.station, members)
    group = page.get_by_role("region", name="Group 1", exact=True)
    expect(group.get_by_role("listitem").first).to_have_attribute("data-id", str(members[0]))
    for stray in {*strays, members[-1]} - {members[0]}:
        group.get_by_role("button", name=f"Leave out particle {stray}", exact=True).click()
    group.get_by_role("combobox").fill(name)
    with page.expect_response("**/learning/groups"):
        group.get_by_role("combobox").press("Enter")
    assert site.get(f"/api/v1/grains/{members[0]}")["corrected_label"] == name
    assert site.get(f"/api/v1/grains/{members[-1]}")["corrected_label"] is None


def enough(site):
    examples = {entry["label"]: entry["examples"] for entry in site.get("/api/v1/learning/reference")["items"]}
    return all(examples.get(taxon, 0) >= 6 for taxon in AIR)


def confirm(page, button, action=None):
    page.get_by_role("button", name=button).click()
    page.get_by_role("dialog").get_by_role("button", name=action or button).click()


def test_groups_are_labelled_and_a_model_is_trained_used_and_rolled_back(browser, visit, tmp_path):
    with running_site(tmp_path, NEW_STATION) as site:
        site.run_until(at(3.5))
        page = visit(site, "now")
        page.get_by_role("link", name="Label particles").click()
        while not enough(site):
            label_first_group(site, page)

        page.get_by_role("link", name="Train and activate").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Export").click()
        assert download.value.suggested_filename == "reference.zip"
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.get_by_role("region", name="Candidate")).to_contain_text("It adds Betula, Quercus", timeout=200_000)
        confirm(page, "Activate")
        confirm(page, "Reprocess")
        expect(page.get_by_role("region", name="Reprocessing")).to_contain_text("3 of 3 revised")

        page.get_by_role("link", name="Now").click()
        expect(page.get_by_role("region", name="Concentrations")).to_contain_text("Quercus")
        page.go_back()
        confirm(page, "Roll back")
        expect(page.locator(".toast")).to_have_text("Rolled back")
        assert site.get("/api/v1/models")["active"] is None
        page.close()
