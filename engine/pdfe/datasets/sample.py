"""The bundled, simulated catalogue."""

from pathlib import Path

import pandas as pd

FILE_NAME = "simulated_sdss.csv.gz"


def sample_path() -> Path:
    """The simulated catalogue's file: inside the package in a wheel, in sample_data/ in a checkout."""
    packaged = Path(__file__).with_name(FILE_NAME)
    return packaged if packaged.exists() else Path(__file__).parents[3] / "sample_data" / FILE_NAME


def sample_catalogue() -> pd.DataFrame:
    """30,000 simulated galaxies, stars and quasars with SDSS-like photometry. No row is a real object.

    Returns
    -------
    The columns id, class, redshift, the observed magnitudes u g r i z, their errors err_u ... err_z, the
    magnitudes before noise, true_u ... true_z, the flags undetected_u ... undetected_z, ra and dec. As in
    SDSS, a band that was not detected still has a number, which `Variables` blanks if the flag is there.

    Examples
    --------
    >>> sorted(sample_catalogue()["class"].unique())
    ['GALAXY', 'QSO', 'STAR']
    """
    return pd.read_csv(sample_path())
