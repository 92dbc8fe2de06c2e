from tests.catalogues import small_catalogue


def opened(explore, frame):
    explorer = explore(frame)
    explorer.store.tab = "Catalogue"
    return explorer.store, explorer.view("Catalogue")


def test_rows_left_out_are_counted_by_cause(explore):
    frame = small_catalogue()
    frame.loc[:6, "g"], frame.loc[5:9, "class"] = -9999, None
    _, view = opened(explore, frame)
    assert view._left_out.frame[["cause", "rows"]].to_numpy().tolist() == [
        ["g is missing", 7],
        ["class is missing", 3],
    ]


def test_guesses_can_be_corrected(explore):
    store, view = opened(explore, small_catalogue().rename(columns={"err_g": "wobble", "class": "kind"}))
    assert not store.setup.has_errors
    view._column.value = "wobble"
    view._role.value = "errors"
    assert store.setup.variables.errors == ("wobble", "err_r")
    view._column.value = "r"
    view._role.value = "redshift"
    assert store.setup.catalogue.roles.redshift == "r" and store.setup.columns == ("g",)
    assert dict(view._columns.frame[["column", "taken for"]].to_numpy())["wobble"] == "errors of g"
