"""The parts that tabs are made of."""

from pdfe_app.components.base import Note, Problem
from pdfe_app.components.card import Card
from pdfe_app.components.figure import Figure
from pdfe_app.components.layout import board, stack, toolbar
from pdfe_app.components.lesson import Blackboard, Quiz
from pdfe_app.components.scene import Scene
from pdfe_app.components.table import Table
from pdfe_app.components.widgets import Button, Select

__all__ = [
    "Blackboard",
    "Button",
    "Card",
    "Figure",
    "Note",
    "Problem",
    "Quiz",
    "Scene",
    "Select",
    "Table",
    "board",
    "stack",
    "toolbar",
]
