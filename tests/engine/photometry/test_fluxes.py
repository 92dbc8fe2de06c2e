"""Fluxes become magnitudes, extinction is removed once, and a model's magnitudes are found in either."""

import numpy as np
import pandas as pd
import pytest
from astropy import units

import pdfe
from pdfe.core.missing import is_undetected
from pdfe.errors import InputError
from pdfe.photometry.bands import UnknownZeroPoint
from pdfe.photometry.matching import match_catalogue

describe = pdfe.Variables.describe
TRUE = pd.DataFrame({"g": np.linspace(17, 21, 50), "r": np.linspace(16.5, 20, 50)})
DUST = pd.DataFrame({"g": np.linspace(0.1, 0.7, 50), "r": np.linspace(0.07, 0.5, 50)})
NOISE = 0.02  # in nanomaggies: S/N 5 at magnitude 25


def named(template, table, case=str):
    return table.rename(columns=lambda band: template.format(case(band)))


def fluxes_of(magnitudes, unit=3.631 * units.uJy):
    return magnitudes.apply(lambda column: ((column.to_numpy() * units.ABmag).to(units.Jy) / unit).si.value)


def legacy(magnitudes):
    fluxes = named("FLUX_{}", fluxes_of(magnitudes), str.upper)
    return fluxes.assign(FLUX_IVAR_G=NOISE**-2, FLUX_IVAR_R=NOISE**-2)


def model_of(catalogue, roles=None):
    return describe(catalogue, pdfe.guess_roles(catalogue, roles).bands, roles=roles)


def as_scored(model, catalogue, **options):
    match = match_catalogue(model, catalogue, **options)
    return match.variables.magnitudes(match.read(catalogue)[0]), " ".join(match.notes)


def without_errors(variables):
    return pdfe.Variables(variables.columns, bands=variables.bands)


@pytest.mark.parametrize(
    ("template", "unit", "stated"),
    [
        ("psfFlux_{}", 3.631 * units.uJy, None),
        ("{}_cModelFlux", units.nJy, None),
        ("flux_{}_uJy", units.uJy, None),
        ("{}_flux", units.uJy, "uJy"),
        ("{}_flux", 3.631 * units.uJy, "nanomaggies"),
        ("{}", units.mJy, "mJy"),
        ("F{}", 1e-32 * units.W / units.m**2 / units.Hz, "1e-32 W / (Hz m2)"),
    ],
)
def test_a_unit_or_a_surveys_name_gives_the_zero_point(template, unit, stated):
    catalogue = named(template, fluxes_of(TRUE, unit))
    catalogue.attrs["units"] = dict.fromkeys(catalogue, stated)
    values = model_of(catalogue).values(catalogue)
    assert list(values) == ["g", "r"]
    np.testing.assert_allclose(values[:20], TRUE[:20], atol=0.002)


def test_magnitudes_beside_the_fluxes_give_their_zero_point():
    catalogue = named("{}_mag", TRUE).join(named("{}_flux", fluxes_of(TRUE, units.uJy)))
    roles = pdfe.guess_roles(catalogue)
    assert (roles.bands, roles.fluxes) == (("g_mag", "r_mag"), {"g_flux": 23.9, "r_flux": 23.9})


def test_an_unknown_zero_point_is_asked_for_in_fitting_and_in_scoring():
    catalogue, roles = named("flux_{}", fluxes_of(TRUE, units.uJy)), {"*": {"zero_point": 23.9}}
    for use in (lambda: model_of(catalogue), lambda: as_scored(model_of(TRUE), catalogue)):
        with pytest.raises(UnknownZeroPoint, match="--zero-point") as refusal:
            use()
        assert refusal.value.columns == ("flux_g", "flux_r")
    np.testing.assert_allclose(as_scored(model_of(TRUE), catalogue, roles=roles)[0], TRUE, atol=1e-9)
    model = model_of(catalogue, roles)
    values, notes = as_scored(model, catalogue)
    np.testing.assert_array_equal(values, model.magnitudes(catalogue))
    assert "zero point of the model's training catalogue" in notes


def test_fluxes_are_never_subtracted():
    with pytest.raises(InputError, match="is no colour"):
        pdfe.Variables(["FLUX_G", "FLUX_R"], colours=True).values(legacy(TRUE))
    colours = describe(legacy(TRUE), ["FLUX_G", "FLUX_R"], colours=True).values(legacy(TRUE))
    np.testing.assert_allclose(colours["g-r"], TRUE["g"] - TRUE["r"], atol=1e-3)


def test_negative_fluxes_keep_their_order_and_errors_follow_the_noise():
    noisy = np.sort(np.random.default_rng(0).normal(0, NOISE, 4000))
    variables = describe(legacy(TRUE), ["FLUX_G"])
    for flux in (0, 0.5):
        rows = pd.DataFrame({"FLUX_G": flux + noisy, "FLUX_IVAR_G": NOISE**-2})
        values = variables.magnitudes(rows)[:, 0]
        assert (np.diff(values) < 0).all()
        assert np.median(variables.uncertainties(rows)) == pytest.approx(values.std(), rel=0.08)


def test_the_softening_belongs_to_the_model_and_is_saved_with_it(tmp_path):
    faint = pd.DataFrame({"g": np.linspace(24, 28, 50), "r": np.linspace(23, 27, 50)})
    variables = without_errors(model_of(legacy(TRUE)))
    shallow = legacy(faint).assign(FLUX_IVAR_G=1.0)
    np.testing.assert_array_equal(as_scored(variables, shallow)[0], variables.magnitudes(legacy(faint)))
    np.testing.assert_allclose(as_scored(variables, faint)[0], variables.magnitudes(legacy(faint)), atol=1e-3)

    rows = legacy(TRUE + np.random.default_rng(0).normal(0, 0.2, TRUE.shape))
    pdfe.save(
        pdfe.DensityClassifier(variables=variables).fit(rows, np.arange(50) % 2), tmp_path / "model.pdfe"
    )
    assert pdfe.load(tmp_path / "model.pdfe").variables == variables


def test_to_a_model_of_magnitudes_a_flux_is_undetected_where_its_training_rows_were():
    rows = pd.DataFrame({"FLUX_G": NOISE * np.array([10, 3, 0.5, -1]), "FLUX_IVAR_G": NOISE**-2})
    deep = pd.DataFrame({"g": [20, 25.0], "err_g": [0.01, 0.2]})
    censored = pd.DataFrame({"g": [20, 25, 99], "err_g": [0.01, 0.22, 99]})
    for training, expected in ((deep, [0, 0, 1, 1]), (censored, [0, 1, 1, 1])):
        assert is_undetected(as_scored(model_of(training), rows)[0][:, 0]).tolist() == expected


def test_sdss_magnitudes_and_fluxes_agree_down_to_negative_fluxes():
    maggies, softening = np.array([30, 1, 0.1, 0.01, -0.2]) * 1e-9, 1.4e-10  # Stoughton et al. (2002), for u
    magnitudes = pd.DataFrame(
        {"psfMag_u": -2.5 / np.log(10) * (np.arcsinh(maggies / (2 * softening)) + np.log(softening))}
    )
    fluxes = pd.DataFrame({"psfFlux_u": maggies * 1e9, "psfFluxIvar_u": 4.0})
    np.testing.assert_allclose(as_scored(model_of(magnitudes), fluxes)[0], magnitudes, atol=1e-3)
    model = without_errors(model_of(fluxes))
    np.testing.assert_allclose(as_scored(model, magnitudes)[0], model.magnitudes(fluxes), atol=1e-3)


def test_wises_vega_magnitudes_meet_fluxes_in_ab():
    vega = pd.DataFrame({"w1mpro": [14.0, 15.0]})
    fluxes = pd.DataFrame({"FLUX_W1": 10 ** (0.4 * (22.5 - 2.699 - vega["w1mpro"])), "FLUX_IVAR_W1": 100})
    np.testing.assert_allclose(as_scored(model_of(vega), fluxes)[0], vega)
    np.testing.assert_allclose(as_scored(without_errors(model_of(fluxes)), vega)[0], vega + 2.699, atol=1e-3)


CATALOGUES = {
    "extinction": (TRUE + DUST).join(named("extinction_{}", DUST)),
    "vizier": named("{}mag", TRUE + DUST).join(named("A{}", DUST)),
    "transmission": legacy(TRUE + DUST).join(named("MW_TRANSMISSION_{}", 10 ** (-0.4 * DUST), str.upper)),
    "dereddened": named("dered_{}", TRUE).join(named("extinction_{}", DUST)),
    "both": named("dered_{}", TRUE).join(TRUE + DUST).join(named("extinction_{}", DUST)),
    "both, without extinction": named("dered_{}", TRUE).join(TRUE + DUST),
}


@pytest.mark.parametrize("scored", CATALOGUES)
@pytest.mark.parametrize("training", CATALOGUES)
def test_extinction_is_removed_once_whichever_way_two_catalogues_give_it(training, scored):
    model = without_errors(model_of(CATALOGUES[training]))
    np.testing.assert_allclose(model.magnitudes(CATALOGUES[training]), TRUE, atol=1e-3)
    np.testing.assert_allclose(as_scored(model, CATALOGUES[scored])[0], TRUE, atol=1e-3)


def test_selected_rows_can_be_read_again():
    catalogue = CATALOGUES["transmission"]
    selection = pdfe.select_rows(catalogue, variables := model_of(catalogue))
    pd.testing.assert_frame_equal(variables.values(selection.rows), selection.X)
    pd.testing.assert_frame_equal(model_of(selection.X).values(selection.X), selection.X)


def test_a_catalogue_without_extinction_counts_as_dereddened_and_the_user_is_told():
    for training, scored in ((TRUE, CATALOGUES["extinction"]), (CATALOGUES["extinction"], TRUE)):
        values, notes = as_scored(model_of(training), scored)
        np.testing.assert_allclose(values, TRUE)
        assert "extinction" in notes


def test_a_model_that_was_fitted_with_its_dust_scores_with_dust():
    catalogue = CATALOGUES["extinction"]
    for model in (pdfe.Variables(["g", "r"]), model_of(catalogue, {"*": {"extinction": None}})):
        np.testing.assert_array_equal(model.magnitudes(catalogue), TRUE + DUST)
        np.testing.assert_array_equal(as_scored(model, catalogue)[0], TRUE + DUST)
        with pytest.raises(InputError, match="only 'dered_g'"):
            as_scored(model, CATALOGUES["dereddened"])


def test_a_fitted_dust_content_is_no_galactic_extinction():
    assert pdfe.guess_roles(pd.DataFrame({"Bmag": [19.0], "Vmag": 18.0, "Av": 1.2})).extinctions == {}


def test_a_row_without_its_extinction_says_so():
    catalogue = CATALOGUES["extinction"].copy()
    catalogue.loc[0, ["extinction_g", "extinction_r"]] = np.nan, -9999
    selection = pdfe.select_rows(catalogue, model := model_of(catalogue), keep_incomplete=True)
    assert selection.left_out == {"extinction_g is missing": 1}
    faults = match_catalogue(model, catalogue).read(catalogue)[1]
    assert np.flatnonzero(faults["extinction_g is missing"]).tolist() == [0]
