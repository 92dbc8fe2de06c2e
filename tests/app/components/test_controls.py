import param
import pytest

from pdfe_app.components import controls


class Settings(param.Parameterized):
    share = param.Number(0.9, bounds=(0, 1), inclusive_bounds=(False, False), step=0.05)
    prior = param.Number(0.5, bounds=(0, 1), allow_None=True)
    size = param.Selector(objects={"small": 1, "large": 2})


def test_a_menu_and_its_parameter_follow_each_other():
    menu = controls.select((settings := Settings()).param.size, "Size")
    menu.value = 2
    assert settings.size == 2
    settings.size = 1
    assert menu.value == 1


def test_new_options_are_shown_without_a_word():
    edits, menu = [], controls.menu("Letter", options=["a", "b"])
    controls.on_edit(menu, edits.append)
    controls.display(menu, {"nothing": None, "c": "c"}, "c")
    assert (edits, menu.labels, menu.value) == ([], ["nothing", "c"], "c")
    menu.value = menu.options["nothing"]
    assert edits == [None]


def test_a_menu_that_opens_on_none_shows_its_label():
    controls.display(menu := controls.menu("Class"), {"a": "a", "(none)": None}, None)
    model = menu.get_root()
    assert dict(model.options)[model.value] == "(none)"


def test_an_emptied_box_gets_its_number_back_unless_it_may_be_empty():
    settings = Settings()
    share, prior = (controls.number(settings.param[name], name) for name in ("share", "prior"))
    share.value = prior.value = ""
    assert (share.value, settings.share, prior.value, settings.prior) == ("0.9", 0.9, "", None)


@pytest.mark.parametrize(
    ("typed", "taken"),
    [(80, 0.8), (2, 0.02), (0.5, 0.5), (150, 0.9), (-1, 0.9), (1, 0.9), ("x", 0.9), ("nan", 0.9)],
)
def test_a_share_above_one_is_read_as_per_cent_and_an_impossible_one_is_refused(typed, taken):
    box = controls.number((settings := Settings()).param.share, "Share", share=True)
    box.value = str(typed)
    assert (box.value, settings.share) == (str(taken), taken)
