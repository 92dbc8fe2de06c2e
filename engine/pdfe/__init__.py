"""Densities as products of maximum-entropy conditionals, classification by their ratio, and deconvolution."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `import pdfe` does not wait for numba, scikit-learn and astropy.
_HOMES = {
    "save": "storage.archive",
    "load": "storage.archive",
    "score_catalogue": "scoring.rows",
    "score_files": "scoring.files",
    "write_table": "tables.export",
    "read_catalogue": "photometry.reader",
    "guess_roles": "photometry.roles",
    "select_rows": "photometry.selection",
    "SeveralTables": "errors",
    "Variables": "photometry.variables",
    "EDR": "deconvolution.edr",
    "AdaptiveProduct": "density.adaptive",
    "DensityClassifier": "classification.classifier",
    "Evaluation": "classification.evaluation",
    "evaluate": "classification.evaluation",
    "rank_filters": "classification.ranking",
    "ranking_table": "classification.ranking",
    "filter_gains": "classification.ranking",
    "compare_orders": "density.orders",
    "MaxEntDensity": "density.maxent",
    "ProductArray": "density.product_array",
    "fetch_sdss": "datasets.sdss",
    "sample_catalogue": "datasets.sample",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pdfe' has no attribute {name!r}")
    return getattr(import_module(f"pdfe.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
