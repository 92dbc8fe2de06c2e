import subprocess
import sys

PROGRAM = """
import sys
from pdfe_app.cli.start_up import hasten
hasten()
import pdfe, pdfe_app.page
rows = pdfe.sample_catalogue().head(1000)
pdfe.evaluate(pdfe.DensityClassifier(target="QSO"), rows[["g", "r"]], rows["class"])
assert "scipy.stats.distributions" not in sys.modules
from scipy import stats
from scipy.stats import norm
from scipy.stats.qmc import Sobol
assert stats.norm is norm and norm.cdf(0) == 0.5
"""


def test_a_fit_does_not_wait_for_scipy_stats_which_still_works_when_it_is_wanted():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
