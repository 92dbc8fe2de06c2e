"""The built wheel works outside the checkout, from a folder to which nothing can be written."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import pdfe
from benchmarks.driver import Tab, running_server

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment in which Python finds the wheel's files first."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    (wheel,) = folder.glob("pdfe_explorer-*.whl")
    site = folder / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*install, "-t", site, wheel], check=True)
    # Permissions don't bind root, but a file in the way of each cache folder does.
    for package in site.glob("pdfe*/**/__init__.py"):
        package.with_name("__pycache__").touch()
    env = {"PYTHONPATH": str(site), "PYTHONSAFEPATH": "1", "XDG_CACHE_HOME": str(folder / "cache")}
    where = "import pdfe, pdfe_app; print(pdfe.__file__, pdfe_app.__file__)"
    found = subprocess.run(
        [sys.executable, "-c", where], env=os.environ | env, capture_output=True, text=True
    )
    assert found.stdout.count(str(site)) == 2
    return env


def test_the_first_page_says_that_it_compiles_and_opens_on_the_sample(installed, browser):
    with running_server(env=installed) as server:
        tab = Tab(browser)
        tab.page.goto(server.url)
        tab.page.get_by_text("compiling the kernels").wait_for()
        tab.settle()
        assert not tab.page.locator(".notice:visible").count()
        assert tab.page.locator("h1 img").evaluate("(logo) => logo.naturalWidth")
        tab.open("Classify")
        assert "simulated" in tab.page.get_by_text("simulated").first.inner_text().lower()
        assert max(tab.plotted("roc", "curve")["y"]) == 1
        assert not tab.problems
    tab.page.get_by_text("The server has stopped").wait_for()
    tab.close()


def test_rank_fit_and_score_run(installed, tmp_path):
    pdfe.write_table(pdfe.sample_catalogue().head(2000), tmp_path / "known.csv")
    command = Path(installed["PYTHONPATH"], "bin", "pdfe")
    for arguments in (
        "rank known.csv --filters g,r -o ranking.csv",
        "fit known.csv -o model.pdfe",
        "score model.pdfe known.csv -o scored.fits",
    ):
        subprocess.run([command, *arguments.split()], cwd=tmp_path, env=os.environ | installed, check=True)
    scored = pdfe.read_catalogue(tmp_path / "scored.fits")
    assert len(pdfe.read_catalogue(tmp_path / "ranking.csv")) == 3
    assert ((scored["predicted"] == "QSO") == (scored["class"] == "QSO")).mean() > 0.85
