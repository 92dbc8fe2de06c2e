"""Columns as surveys name and describe them, and the corrections that a user makes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table

import pdfe
from pdfe.core.missing import is_undetected
from pdfe.errors import InputError
from pdfe.photometry.classes import first_target
from pdfe.photometry.corrections import corrected

INPUTS = Path(__file__).with_name("inputs")
MAGNITUDES = [19.5, 20.5, 18.0]


def roles_of(name):
    return pdfe.guess_roles(pdfe.read_catalogue(INPUTS / name))


def frame(*names, **columns):
    return pd.DataFrame(dict.fromkeys(names, MAGNITUDES) | columns)


def test_a_photometric_redshift_is_no_band_however_high():
    roles = roles_of("z_phot_as_band.csv")
    assert (roles.bands, roles.redshift) == (("f277w_flux", "f444w_flux"), "z_phot")
    assert pdfe.guess_roles(frame("gmag", "z_phot")).bands == ("gmag",)


def test_a_lone_zerr_belongs_to_the_redshift():
    roles = roles_of("zerr_of_redshift.csv")
    assert (roles.bands, roles.redshift, roles.errors) == (tuple("ugriz"), "z1", {"z1": "zerr"})
    both = frame(*"grz", zerr=0.001, redshift=1.0, err_g=0.1, err_r=0.1, err_z=0.1)
    assert pdfe.guess_roles(both).errors["z"] == "err_z"


def test_all_twelve_bands_of_splus_are_found_and_lose_their_markers():
    catalogue = pdfe.read_catalogue(INPUTS / "splus_12_bands.txt")
    assert pdfe.guess_roles(catalogue).bands == tuple(catalogue.columns[1:-1])
    written = pd.read_csv(INPUTS / "splus_12_bands.txt", sep=" ").iloc[:, 1:-1]
    assert (written == 99).any(axis=None)
    np.testing.assert_array_equal(is_undetected(catalogue.iloc[:, 1:-1]), written == 99)


@pytest.mark.parametrize(
    "names",
    [
        ["F275W", "F435W", "F606W", "F850LP", "F105W", "F160W"],
        ["m_f475w", "m_f814w", "m_f090w", "m_f200w", "m_f335m", "m_f444w", "m_f770w", "m_f1000w"],
        ["uJAVA", "J0378", "J0430", "gSDSS", "J0515", "rSDSS", "J0660", "iSDSS", "J0861", "zSDSS"],
        ["mag_u_lsst", "mag_g_lsst", "mag_y_lsst"],
        ["gmag", "Gmag", "rmag", "Rmag", "Ksmag", "[3.6]", "[4.5]", "[24]"],
        ["BP", "G", "RP"],
        ["upmag", "gpmag", "rpmag", "ipmag"],
        ["japermag4", "ksapermag4", "IRAC_CH1_MAG", "ch2_mag"],
        ["Mag U", "Mag B", "Mag V", "Mag R"],
    ],
    ids=lambda names: names[0],
)
def test_bands_of_other_telescopes_are_put_in_order_of_wavelength(names):
    assert pdfe.guess_roles(frame(*reversed(names))).bands == tuple(names)


def test_vizier_names_wises_bands_by_their_wavelengths():
    roles = roles_of("vizier_wise_names.csv")
    assert roles.bands == ("Jmag", "__3_4_", "__4_6_")
    assert roles.errors == {"Jmag": "e_Jmag", "__3_4_": "e__3_4_", "__4_6_": "e__4_6_"}


def test_an_empty_column_is_a_band_only_among_bands():
    assert roles_of("empty_columns_as_bands.csv").bands == ("gmag", "rmag")
    assert pdfe.guess_roles(frame("g", "r", u=np.nan)).bands == ("u", "g", "r")


def test_a_legacy_sweep_yields_its_own_fluxes_and_not_gaias_magnitudes():
    columns = {f"GAIA_PHOT_{band}_MEAN_MAG": MAGNITUDES for band in ("G", "BP", "RP")}
    for band in ("W1", "G", "R", "Z"):
        words = ("FLUX", "FLUX_IVAR", "MW_TRANSMISSION", "FRACFLUX", "PSFDEPTH", "NOBS")
        columns |= {f"{word}_{band}": 0.9 for word in words}
    roles = pdfe.guess_roles(pd.DataFrame(columns))
    assert roles.bands == ("FLUX_G", "FLUX_R", "FLUX_Z", "FLUX_W1")
    assert roles.fluxes == dict.fromkeys(roles.bands, 22.5)
    assert (roles.errors["FLUX_W1"], roles.extinctions["FLUX_W1"]) == ("FLUX_IVAR_W1", "MW_TRANSMISSION_W1")


def test_eazys_pairs_are_fluxes_of_unknown_zero_point():
    filters = ["f300w", "f814w", "irimj", "irimk"]
    roles = pdfe.guess_roles(frame(*(f"{kind}_{name}" for name in reversed(filters) for kind in "fe")))
    assert roles.bands == roles.unknown_zero_points == tuple(f"f_{name}" for name in filters)
    assert roles.errors == {f"f_{name}": f"e_{name}" for name in filters}


def test_hscs_magnitudes_of_psf_fluxes_are_magnitudes():
    roles = pdfe.guess_roles(
        frame("g_psfflux_mag", "g_psfflux_magerr", "g_psfflux_flux", "g_psfflux_fluxerr")
    )
    assert (roles.bands, list(roles.fluxes)) == (("g_psfflux_mag",), ["g_psfflux_flux"])
    assert roles.errors == {"g_psfflux_mag": "g_psfflux_magerr", "g_psfflux_flux": "g_psfflux_fluxerr"}


def test_dates_and_codes_under_a_bands_name_are_no_bands():
    catalogue = frame("g", "r", z=pd.to_datetime(["2020-01-01"] * 3), V=["1a", "2b", "3c"])
    assert pdfe.guess_roles(catalogue.assign(**{"aper1" * 40 + "q": 20.0})).bands == ("g", "r")


def test_an_inverse_variance_shows_that_a_bands_name_holds_fluxes():
    roles = pdfe.guess_roles(frame("PSFMAG_g", "PSFMAG_r", "FUV", "NUV", "FUV_IVAR", "NUV_IVAR"))
    assert (roles.bands, roles.fluxes) == (("PSFMAG_g", "PSFMAG_r"), {"FUV": 22.5, "NUV": 22.5})


def test_the_column_that_names_quasars_beats_a_numeric_class_and_redshifts_may_have_long_names():
    roles = pdfe.guess_roles(
        frame(**{"class": [3, 6], "spCl": ["GALAXY", "QSO"]}, spectrometric_redshift=0.5)
    )
    assert (roles.label, roles.target, roles.redshift) == ("spCl", "QSO", "spectrometric_redshift")


def test_units_and_ucds_say_more_than_names():
    catalogue = frame("g", "r", "V", "z", "FW1", "blue", "spread", "zz", "across")
    catalogue.attrs["units"] = {"g": "nJy", "r": "nJy", "V": "km/s", "FW1": "mJy"}
    catalogue.attrs["ucds"] = {
        "z": "pos.cartesian.z",
        "blue": "phot.mag;em.opt.B",
        "spread": "stat.error;phot.mag",
        "zz": "src.redshift",
        "across": "pos.eq.ra;meta.main",
    }
    roles = pdfe.guess_roles(catalogue)
    assert (roles.bands, roles.fluxes) == (("blue", "g", "r", "FW1"), {"g": 31.4, "r": 31.4, "FW1": 16.4})
    assert (roles.errors, roles.positions) == ({"blue": "spread"}, ("across",))
    assert pdfe.guess_roles(catalogue[["g", "zz"]]).redshift == "zz"


def test_an_astropy_table_is_a_catalogue_with_its_units_and_its_bytes():
    table = Table(
        {"g": [10.0, 100.0], "r": [1.0, 10.0], "class": [b"QSO", b"STAR"]}, units={"g": "uJy", "r": "uJy"}
    )
    roles = pdfe.guess_roles(table)
    assert (roles.label, roles.target, roles.fluxes) == ("class", "QSO", {"g": 23.9, "r": 23.9})
    selection = pdfe.select_rows(table, pdfe.Variables.describe(table, roles.bands), roles.label)
    assert selection.y.tolist() == ["QSO", "STAR"]
    assert selection.X["g"][1] == pytest.approx(18.9, abs=0.001)


def test_a_corrected_band_loses_its_markers_and_takes_its_place():
    catalogue = frame("r", m625=[19, 99, 20], m475=[-9999, 20, 21], W1=MAGNITUDES, odd=MAGNITUDES)
    corrections = {"m625": "band", "m475": "band", "odd": {"role": "band", "band": "u"}}
    roles = pdfe.guess_roles(catalogue, json.loads(json.dumps(corrections)))
    assert roles.bands == ("odd", "m475", "r", "m625", "W1")
    selection = pdfe.select_rows(catalogue, pdfe.Variables.describe(catalogue, ["m475", "m625"], roles=roles))
    assert selection.left_out == {"m475 is missing": 1, "m625 is missing": 1}


def test_a_band_that_was_called_errors_for_a_while_returns_to_its_place():
    catalogue = frame("u", "g", "r")
    as_errors = corrected({}, "u", errors="g")
    roles = pdfe.guess_roles(catalogue, as_errors)
    assert (roles.bands, roles.errors, roles.role_of("g")) == (("u", "r"), {"u": "g"}, "errors")
    roles = pdfe.guess_roles(catalogue, corrected(as_errors, "g", role="band"))
    assert (roles.bands, roles.errors) == (("u", "g", "r"), {})
    assert as_errors == {"u": {"errors": "g"}}


@pytest.mark.parametrize("role", ["flux", "errors", "class", "redshift", "id", "position", "other"])
def test_a_column_has_the_role_that_it_was_given_and_no_other(role):
    catalogue = frame("g", "r", "i", redshift=0.5, **{"class": "QSO"})
    roles = pdfe.guess_roles(catalogue, {"r": role})
    assert roles.role_of("r") == role
    assert ("r" in roles.bands, "r" in roles.numeric) == (role == "flux", role != "id")


@pytest.mark.parametrize(
    ("corrections", "cause"),
    [
        ({"q": "band"}, "'q', which the catalogue lacks"),
        ({"g": {"errors": "q"}}, "'q', which the catalogue lacks"),
        ({"g": {"errors": "g"}}, "its own errors"),
        ({"g": "colour"}, "must be one of"),
        ({"g": {"zeropoint": 25}}, "not 'zeropoint'"),
        ({"*": {"zero_point": "25"}}, "cannot be '25'"),
        ({"*": "band"}, "every band"),
        ({"name": "band"}, "holds no numbers"),
        (["g"], "map columns"),
    ],
)
def test_a_correction_that_makes_no_sense_is_refused_by_cause(corrections, cause):
    with pytest.raises(InputError, match=cause):
        pdfe.guess_roles(frame("g", name="a"), corrections)


@pytest.mark.parametrize(
    ("counts", "target"),
    [
        ({"bll": 600, "fsrq": 400, "css": 1}, "fsrq"),
        ({"STAR": 600, "GALAXY": 400, "QSO": 1}, "GALAXY"),
        ({"GALAXY": 300, "STAR": 160, "QSO": 40}, "QSO"),
        ({"a": 30, "b": 20}, "b"),
    ],
)
def test_the_first_target_has_rows_enough_for_a_fit(counts, target):
    assert first_target(pd.Series(np.repeat(list(counts), list(counts.values())))) == target
