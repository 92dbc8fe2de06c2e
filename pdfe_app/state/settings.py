"""The settings of a browser tab as versioned JSON, for a link or a file. It holds no rows or paths."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import param
from param.parameterized import batch_call_watchers

from pdfe.core.validation import MAX_VARIABLES
from pdfe.errors import InputError
from pdfe_app.state.catalogue import Catalogue
from pdfe_app.state.store import CHOICES, Store, first_target

VERSION = 1
_PLAIN = ("colours", "estimator", "strips", "dark")
_KNOWN = {"version", "catalogue", "tab", "views", "errors", "redshift", *CHOICES, *_PLAIN}


def dump(store: Store, views: Mapping[str, Any]) -> str:
    """The settings behind what is on screen. Of a view, only those that differ from its defaults."""
    setup = store.setup
    roles = setup.catalogue.roles
    changed = {
        tab: {
            name: view.param[name].serialize(value)
            for name in view.setting_names()
            if (value := getattr(view, name)) != type(view).param[name].default
        }
        for tab, view in views.items()
    }
    settings = {
        "version": VERSION,
        "catalogue": setup.catalogue.name,
        **{name: getattr(setup, name) for name in CHOICES},
        "errors": {column: roles.errors.get(column) for column in setup.columns},
        "redshift": roles.redshift,
        "tab": store.tab,
        "dark": store.dark,
        "views": {tab: values for tab, values in changed.items() if values},
    }
    return json.dumps(settings, separators=(",", ":"), default=str)


def parse(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text, parse_constant=str)  # NaN is then refused like any other text
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict) or "version" not in settings:
        raise InputError("These are not settings of PDFe Explorer, or they were cut short. Copy them again.")
    if settings["version"] != VERSION:
        raise InputError(
            f"These settings have version {settings['version']!r}; this program reads {VERSION}."
        )
    return settings


def catalogue_name(settings: Mapping[str, Any]) -> str:
    return str(settings["catalogue"])


def are_for(settings: Mapping[str, Any], catalogue: Catalogue) -> bool:
    return settings.get("catalogue", catalogue.name) == catalogue.name


def restore(
    settings: Mapping[str, Any], store: Store, tabs: list[str], view: Callable[[str], Any]
) -> list[str]:
    """Apply every good value, and return the others as "name = value"."""
    refused = {name: value for name, value in settings.items() if name not in _KNOWN}
    with batch_call_watchers(store):
        refused |= _assign(store, {name: settings[name] for name in _PLAIN if name in settings}, _PLAIN)
        refused |= _restore_columns(settings, store)
        if settings.get("tab", store.tab) in tabs:
            store.tab = settings.get("tab", store.tab)
        else:
            refused["tab"] = settings["tab"]
    store.estimate()
    views = settings.get("views", {})
    for tab, values in views.items() if isinstance(views, dict) else [("views", views)]:
        if tab in tabs and isinstance(values, dict):
            names = view(tab).setting_names()
            defaults = {name: (p := type(view(tab)).param[name]).serialize(p.default) for name in names}
            refused |= {
                f"{tab}: {name}": bad for name, bad in _assign(view(tab), defaults | values, names).items()
            }
        else:
            refused[tab] = values
    return [f"{name:.40} = {json.dumps(value):.40}" for name, value in refused.items()]


def _assign(owner: param.Parameterized, values: Mapping[str, Any], names: Any) -> dict[str, Any]:
    """Set what the parameters themselves accept, and return the rest."""
    refused = {name: value for name, value in values.items() if name not in names}
    with batch_call_watchers(owner):
        for name in values.keys() - refused.keys():
            try:
                setattr(owner, name, owner.param[name].deserialize(values[name]))
            except (TypeError, ValueError):
                refused[name] = values[name]
    return refused


def _restore_columns(settings: Mapping[str, Any], store: Store) -> dict[str, Any]:
    """The settings that name the catalogue's columns and classes."""
    catalogue, refused = store.catalogue, {}
    numeric = list(catalogue.roles.numeric)

    def take(name: str, is_good: Callable[[Any], bool], current: Any) -> Any:
        if name in settings and not is_good(settings[name]):
            refused[name] = settings[name]
            return current
        return settings.get(name, current)

    def entries(name: str, is_good: Callable[[str, Any], bool]) -> dict[str, Any]:
        given = take(name, lambda value: isinstance(value, dict), {})
        refused.update({f"{name}: {key}": value for key, value in given.items() if not is_good(key, value)})
        return {key: value for key, value in given.items() if is_good(key, value)}

    listed = take("columns", lambda value: isinstance(value, list), store.columns)
    columns = list(dict.fromkeys(column for column in listed if column in numeric))[:MAX_VARIABLES]
    if unknown := [column for column in listed if column not in columns]:
        refused["columns"] = unknown
    store.columns = columns or store.columns
    label = take("label", lambda value: value in [None, *catalogue.class_columns, store.label], store.label)
    classes, usual = catalogue.classes(label), store.target if label == store.label else None
    target = take("target", lambda value: value in (classes or [None]), usual)
    store.label, store.target = (
        label,
        classes[classes.index(target)] if target in classes else first_target(catalogue, label),
    )
    cuts = entries("cuts", lambda name, limits: name in store.cut_names and _are_limits(limits))
    store.cuts = {name: tuple(limits) for name, limits in cuts.items()}
    pairs = entries("errors", lambda band, errors: band in numeric and errors in [None, *numeric])
    roles = replace(
        catalogue.roles,
        errors={band: errors for band, errors in (catalogue.roles.errors | pairs).items() if errors},
        redshift=take("redshift", lambda value: value in [None, *numeric], catalogue.roles.redshift),
    )
    if roles != catalogue.roles:
        store.catalogue = replace(catalogue, roles=roles)
    return refused


def _are_limits(limits: Any) -> bool:
    return (
        isinstance(limits, list)
        and len(limits) == 2
        and all(limit is None or (isinstance(limit, int | float) and abs(limit) < 1e300) for limit in limits)
    )
