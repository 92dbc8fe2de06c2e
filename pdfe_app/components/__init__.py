"""The parts that the page and its tabs are made of."""

from pdfe_app.components.base import Note, Problem
from pdfe_app.components.card import Card
from pdfe_app.components.chips import Chips
from pdfe_app.components.figure import Figure
from pdfe_app.components.layout import board, split, stack, toolbar
from pdfe_app.components.lesson import Blackboard, Quiz
from pdfe_app.components.scene import Scene
from pdfe_app.components.table import Table

__all__ = [
    "Blackboard",
    "Card",
    "Chips",
    "Figure",
    "Note",
    "Problem",
    "Quiz",
    "Scene",
    "Table",
    "board",
    "split",
    "stack",
    "toolbar",
]
