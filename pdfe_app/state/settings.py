"""The settings of a page as versioned JSON, for a link or a file. They hold no rows or paths."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

import param
from param.parameterized import batch_call_watchers

import pdfe
from pdfe.core.validation import MAX_VARIABLES
from pdfe.errors import InputError
from pdfe.photometry.corrections import checked
from pdfe.photometry.cuts import can_cut
from pdfe.regions.kinds import Region
from pdfe.regions.plain import from_plain, to_plain
from pdfe_app.state.catalogue import Catalogue
from pdfe_app.state.store import CHOICES, REGIONS, Store

VERSION = 2
_PLAIN = ("colours", "estimator", "strips", "dark")
_KNOWN = {"version", "catalogue", "table", "columns", "roles", "tab", "dark", "views", *CHOICES}
_KNOWN |= {"selection", "named", "highlighted", *REGIONS}

Settings = Mapping[str, Any]


def dump(store: Store, views: Mapping[str, Any]) -> str:
    """The settings behind what is on screen. Of a view, only those that differ from its defaults."""
    catalogue, analysis = store.setup.catalogue, store.setup.analysis
    changed = {
        tab: {
            name: view.param[name].serialize(getattr(view, name))
            for name, default in view.defaults().items()
            if getattr(view, name) != default
        }
        for tab, view in views.items()
    }
    settings = {
        "version": VERSION,
        "catalogue": catalogue.name,
        "table": catalogue.table,
        "roles": catalogue.roles.corrections,
        "columns": analysis.filters,
        **{name: getattr(analysis, name) for name in CHOICES},
        **_selections(store),
        "tab": store.tab,
        "dark": store.dark,
        "views": {tab: values for tab, values in changed.items() if values},
    }
    return json.dumps(settings, separators=(",", ":"), default=str)


def _selections(store: Store) -> dict[str, Any]:
    """Those that exist, as the gestures that made them."""
    analysis, selection = store.setup.analysis, store.selection
    single = {"inside": analysis.inside, "selection": selection.region}
    several = {"classes": analysis.classes, "named": selection.named}
    return {
        **{key: to_plain(region) for key, region in single.items() if region},
        **{
            key: {name: to_plain(each) for name, each in named.items()}
            for key, named in several.items()
            if named
        },
        **({} if selection.highlighted is None else {"highlighted": selection.highlighted}),
    }


def parse(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text, parse_constant=str)  # NaN is then refused like any other text
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict) or "version" not in settings:
        raise InputError("These are not settings of PDFe Explorer, or they were cut short. Copy them again.")
    if settings["version"] not in (1, VERSION):
        raise InputError(
            f"These settings have version {settings['version']!r}; this program reads up to {VERSION}."
        )
    return settings


def catalogue_name(settings: Settings) -> str:
    table = f" (table {settings['table']})" if settings.get("table") else ""
    return f"{settings.get('catalogue', 'another catalogue')}{table}"


def are_for(settings: Settings, catalogue: Catalogue) -> bool:
    """Whether they name these files, in any order, and this table. Settings that name none suit any."""
    named, loaded = (
        sorted(str(name).split(", ")) for name in (settings.get("catalogue", catalogue.name), catalogue.name)
    )
    return named == loaded and settings.get("table", catalogue.table) == catalogue.table


def restore(settings: Settings, store: Store, tabs: Collection[str], view: Callable[[str], Any]) -> list[str]:
    """Apply every good value, and return the others as "name = value"."""
    if settings["version"] == 1:
        settings = _from_version_1(settings, store.catalogue)
    reader = _Reader(settings)
    with batch_call_watchers(store):
        reader.assign(store, {name: settings[name] for name in _PLAIN if name in settings}, _PLAIN)
        _restore_columns(reader, store)
        store.tab = reader.take("tab", lambda tab: tab in list(tabs), store.tab)
    store.estimate()
    _restore_selection(reader, store)
    for tab, values in reader.entries(
        "views", lambda tab, values: tab in tabs and isinstance(values, dict)
    ).items():
        defaults = {
            name: view(tab).param[name].serialize(value) for name, value in view(tab).defaults().items()
        }
        reader.assign(view(tab), defaults | values, defaults, f"{tab}: ")
    return [f"{name:.40} = {json.dumps(value):.40}" for name, value in reader.refused.items()]


class _Reader:
    """Hands out the good values of some settings, and keeps the rest in `refused`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.refused = {name: value for name, value in settings.items() if name not in _KNOWN}

    def take(self, name: str, is_good: Callable[[Any], bool], otherwise: Any) -> Any:
        if name in self.settings and not is_good(self.settings[name]):
            self.refused[name] = self.settings[name]
            return otherwise
        return self.settings.get(name, otherwise)

    def entries(self, name: str, is_good: Callable[[str, Any], bool]) -> dict[str, Any]:
        given = self.take(name, lambda value: isinstance(value, dict), {})
        good = {key: value for key, value in given.items() if is_good(key, value)}
        self.refused |= {f"{name}: {key}": value for key, value in given.items() if key not in good}
        return good

    def region(self, name: str, catalogue: Catalogue) -> Region | None:
        plain = self.take(name, lambda value: _is_region(value, catalogue), None)
        return plain and from_plain(plain)

    def regions(self, name: str, catalogue: Catalogue) -> dict[str, Region]:
        good = self.entries(name, lambda _, value: _is_region(value, catalogue))
        return {key: from_plain(plain) for key, plain in good.items()}

    def assign(
        self, owner: param.Parameterized, values: Settings, names: Collection[str], prefix: str = ""
    ) -> None:
        """Set those of `names` that the parameters themselves accept."""
        with batch_call_watchers(owner):
            for name, value in values.items():
                try:
                    if name not in names:
                        raise ValueError(name)
                    setattr(owner, name, owner.param[name].deserialize(value))
                except (TypeError, ValueError):
                    self.refused[prefix + name] = value


def _restore_columns(reader: _Reader, store: Store) -> None:
    """The settings that name the catalogue's columns and classes."""
    frame = store.catalogue.frame
    corrections = reader.entries("roles", lambda column, entry: _is_correction(column, entry, frame.columns))
    catalogue = store.catalogue = store.catalogue.with_corrections(corrections)
    numeric = list(catalogue.roles.numeric)

    listed = reader.take("columns", lambda value: isinstance(value, list), store.columns)
    columns = list(dict.fromkeys(column for column in listed if column in numeric))[:MAX_VARIABLES]
    if unknown := [column for column in listed if column not in columns]:
        reader.refused["columns"] = unknown
    store.columns = columns or store.columns
    store.weights = reader.take("weights", lambda value: value in [None, *numeric], None)

    label = reader.take(
        "label", lambda value: value in [None, *catalogue.class_columns, store.label], store.label
    )
    store.inside, store.classes = reader.region("inside", catalogue), reader.regions("classes", catalogue)
    classes = [*catalogue.classes(label), *store.classes]
    target = reader.take("target", lambda value: value in [None, *classes], store.target)
    store.label, store.target = label, target if target in classes else catalogue.first_target(label)

    def is_range(name: str, limits: Any) -> bool:
        is_offered = name in store.range_names
        return _are_limits(limits) and (
            is_offered or can_cut(name, pdfe.Variables(numeric[:1] or [name]), frame)
        )

    for name in ("cuts", "within"):
        setattr(store, name, {key: tuple(limits) for key, limits in reader.entries(name, is_range).items()})


def _restore_selection(reader: _Reader, store: Store) -> None:
    catalogue, selection = store.catalogue, store.selection
    selection.named = reader.regions("named", catalogue)
    selection.highlighted = reader.take(
        "highlighted", lambda row: type(row) is int and 0 <= row < len(catalogue.frame), None
    )
    if region := reader.region("selection", catalogue):
        selection.choose(region, "new")
    else:
        selection.clear()


def _is_region(plain: Any, catalogue: Catalogue) -> bool:
    try:
        from_plain(plain).contains(catalogue.quantities)
    except InputError:
        return False
    return True


def _from_version_1(settings: Settings, catalogue: Catalogue) -> Settings:
    """Version 1 gave the filters' `errors` and the `redshift`, whether corrected or only guessed."""
    guessed, rest = catalogue.with_corrections({}).roles, dict(settings)
    errors, redshift = rest.pop("errors", {}), rest.pop("redshift", guessed.redshift)
    if not isinstance(errors, dict):
        errors, rest["errors"] = {}, errors
    roles: dict[str, Any] = {
        band: {"errors": own} for band, own in errors.items() if own != guessed.errors.get(band)
    }
    if redshift != guessed.redshift:
        roles[str(redshift or guessed.redshift)] = "redshift" if redshift else "other"
    return rest | {"roles": roles}


def _is_correction(column: str, entry: Any, columns: Collection[str]) -> bool:
    try:
        checked({column: entry}, columns)
    except InputError:
        return False
    return True


def _are_limits(limits: Any) -> bool:
    return (
        isinstance(limits, list)
        and len(limits) == 2
        and all(limit is None or (isinstance(limit, int | float) and abs(limit) < 1e300) for limit in limits)
    )
