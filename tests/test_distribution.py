"""The built wheel, and the docs that ship beside it."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
FOLDERS = ("api", "drivers", "migrations", "monitor")
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def test_the_wheel_holds_every_file_under_one_name_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in (*FOLDERS, "src"):
        ignore = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(CHECKOUT / folder, source / folder, symlinks=True, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, source)
    build = f"from setuptools import build_meta; build_meta.build_wheel({str(tmp_path)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"pollenmon"}
    files = [path.relative_to(source) for folder in FOLDERS for path in (source / folder).rglob("*") if path.is_file()]
    assert [path for path in files if not (site / "pollenmon" / path).exists()] == []

    script = "import pollenmon.api.cli.main as cli; print(cli.__file__); cli.main(['init', 'station'])"
    environment = os.environ | {"PYTHONPATH": str(site)}
    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.startswith(str(site))) == (0, True), ran.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_in_the_docs_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"


def test_the_architecture_names_functions_and_tests_that_exist():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", (CHECKOUT / "docs" / "architecture.md").read_text())
    assert len(named) > 20
    for file, name in named:
        (path,) = [found for folder in ("monitor", "tests") for found in (CHECKOUT / folder).rglob(file)]
        assert re.search(rf"(def|class) {name}\b", path.read_text()), f"{file}::{name}"
