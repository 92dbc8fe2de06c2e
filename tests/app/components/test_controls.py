import param

from pdfe_app.components import Select, controls


class Settings(param.Parameterized):
    share = param.Number(0.9, bounds=(0, 1), step=0.05)
    prior = param.Number(0.5, bounds=(0, 1), allow_None=True)
    size = param.Selector(objects={"small": 1, "large": 2})


def test_a_menu_and_its_parameter_follow_each_other():
    menu = controls.select((settings := Settings()).param.size, "Size")
    menu.chosen = "large"
    assert settings.size == 2
    settings.size = 1
    assert menu.chosen == "small"


def test_new_options_are_shown_without_a_word_and_a_click_on_an_old_one_is_ignored():
    edits, menu = [], Select(options=["a", "b"], value="a")
    controls.on_edit(menu, edits.append)
    controls.display(menu, {"b": None, "c": "a"}, "a")
    assert (menu.labels, menu.chosen) == (["b", "c"], "c")
    menu.chosen = "a"
    assert (edits, menu.value) == ([], "a")
    menu.chosen = "b"
    assert edits == [None]


def test_an_emptied_box_gets_its_number_back_unless_it_may_be_empty():
    settings = Settings()
    share, prior = (controls.number(settings.param[name], name) for name in ("share", "prior"))
    share.value = prior.value = None
    assert (share.value, settings.share, prior.value, settings.prior) == (0.9, 0.9, None, None)
