"""What one page knows: its catalogue, its choices, and the work that they call for."""

from pdfe_app.state.catalogue import Catalogue
from pdfe_app.state.runner import CANCELLED, Runner
from pdfe_app.state.setup import ESTIMATORS, Setup, factor_name
from pdfe_app.state.store import HandedRows, Store

__all__ = ["CANCELLED", "ESTIMATORS", "Catalogue", "HandedRows", "Runner", "Setup", "Store", "factor_name"]
