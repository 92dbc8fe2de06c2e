"""The parts that the page and its tabs are made of."""

from pdfe_app.components.base import Note, Problem
from pdfe_app.components.card import Card
from pdfe_app.components.chips import Chips
from pdfe_app.components.figure import ChartCard, Figure, figures_code
from pdfe_app.components.layout import Pages, board, split, stack, toolbar
from pdfe_app.components.table import ObjectTable, Table

__all__ = [
    "Card",
    "ChartCard",
    "Chips",
    "Figure",
    "Note",
    "ObjectTable",
    "Pages",
    "Problem",
    "Table",
    "board",
    "figures_code",
    "split",
    "stack",
    "toolbar",
]
