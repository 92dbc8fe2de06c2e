"""Objects: the sky, two planes and the table, linked, and a card for one object."""

from pdfe_app.tabs.objects.stepper import Stepper

__all__ = ["Stepper"]
