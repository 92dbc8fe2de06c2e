import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord

import pdfe
from pdfe.regions.quantities import Quantities

rng = np.random.default_rng(0)
RA, DEC = rng.uniform(0, 360, 500), np.degrees(np.arcsin(rng.uniform(-1, 1, 500)))
PLACES = SkyCoord(RA, DEC, unit="deg")


def arcseconds(quantities, frame="equatorial"):
    found = SkyCoord(*quantities.coordinates(frame), unit="deg", frame=frame.replace("equatorial", "icrs"))
    return found.separation(PLACES).arcsec.max()


def test_galactic_coordinates_are_astropys():
    assert arcseconds(Quantities({"ra": RA, "dec": DEC}), "galactic") < 0.1


@pytest.mark.parametrize(
    "columns",
    [
        {"alpha": RA, "delta": DEC},
        {"_RAJ2000": RA, "_DEJ2000": DEC},
        {"ra_error": DEC, "dec_error": DEC, "pmra": DEC, "pmdec": DEC, "ra_des": RA, "dec_des": DEC},
        {"DEC": DEC, "RA": (RA + 180) % 360 - 180},
        {"l": PLACES.galactic.l.deg, "b": PLACES.galactic.b.deg},
        {"RAJ2000": PLACES.ra.to_string("hour", sep=" "), "DEJ2000": PLACES.dec.to_string(sep=":")},
    ],
)
def test_positions_are_found_however_they_are_written(columns):
    assert arcseconds(Quantities(columns)) < 0.1


def test_stated_units_and_corrected_roles_count():
    frame = pd.DataFrame({"x": np.radians(RA), "y": np.radians(DEC)})
    frame.attrs["units"] = {"x": "rad", "y": "rad"}
    assert arcseconds(Quantities(frame, {"x": "position", "y": "position"})) < 0.1
    with pytest.raises(pdfe.InputError, match="No positions"):
        Quantities(frame).coordinates()


def test_a_marker_is_no_position():
    assert np.isnan(Quantities({"ra": [-9999.0, 5.0], "dec": [0.0, -99.0]}).coordinates()).all()


@pytest.mark.parametrize("sky", [pdfe.Sky("equatorial", 120), pdfe.Sky("equatorial", 10, -70)])
def test_a_map_keeps_areas_and_can_be_undone(sky):
    step, here = 1e-5, np.array(sky.project(RA, DEC))
    east, north = (np.array(sky.project(*there)) - here for there in [(RA + step, DEC), (RA, DEC + step)])
    area = (east[0] * north[1] - east[1] * north[0]) / step**2
    np.testing.assert_allclose(area, np.cos(np.radians(DEC)), rtol=0.01)
    np.testing.assert_allclose(sky.locate(*here), [RA, DEC], atol=1e-8)


@pytest.mark.parametrize("width", [2, 360])
def test_neighbours_across_ra_0_stay_neighbours(width):
    ra = np.append([359.99, 0.01], (RA / 360 - 0.5) * width % 360)
    quantities = Quantities({"ra": ra, "dec": np.append([0, 0], DEC * width / 360)})
    x, _ = quantities.on(quantities.sky())
    assert 0 < x[1] - x[0] < 0.03
    assert (quantities.sky().latitude is None) == (width == 360)
