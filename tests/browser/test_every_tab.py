from benchmarks.driver import link
from pdfe_app.tabs import TABS

CONTROLS = "button:visible, select:visible, input:visible, [role=slider]:visible"
# Within a row of tabs or segments the arrow keys move on, so one stop for the row is enough.
OUT_OF_REACH = """(controls) => controls.filter((control) => {
    const row = control.closest("[role=tablist], [role=group]")
    const stops = row ? [...row.querySelectorAll("button")] : [control]
    return !control.disabled && control.ariaHidden !== "true" && control.ariaDisabled !== "true"
        && !stops.some((stop) => stop.tabIndex >= 0)
}).map((control) => control.outerHTML)"""


def test_every_tab_fills_the_window_and_takes_the_keyboard(new_tab):
    app = new_tab(link(dark=True, views={"Filters": {"filters": ["g", "r"]}}))
    assert app.page.locator(".window.dark").count()
    for tab in TABS:
        app.open(tab)
        cards = app.page.locator(".card:visible").all()
        assert cards and not app.page.locator(".error:visible").all_text_contents(), tab
        for box in (card.bounding_box() for card in cards):
            assert box["x"] + box["width"] <= 1366 and box["y"] + box["height"] <= 768, tab
        assert not app.page.locator(CONTROLS).evaluate_all(OUT_OF_REACH), tab
    app.open("Grid & strips")
    assert app.card("The strips of").is_visible()
