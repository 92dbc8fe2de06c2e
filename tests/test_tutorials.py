"""The code in the docs runs as printed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [
    *sorted(ROOT.glob("docs/tutorials/*.md")),
    ROOT / "docs/deconvolution.md",
    ROOT / "docs/missing-bands.md",
    ROOT / "docs/priors.md",
    ROOT / "docs/python.md",
    ROOT / "docs/objects.md",
    ROOT / "docs/plots.md",
    ROOT / "docs/saved-models.md",
    ROOT / "docs/photometry.md",
    ROOT / "docs/redshifts.md",
    ROOT / "README.md",
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_python_blocks_run(page, tmp_path, monkeypatch):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    assert blocks
    monkeypatch.setenv("MPLBACKEND", "Agg")
    (tmp_path / "page.py").write_text("\n".join(blocks), "utf-8")
    result = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
