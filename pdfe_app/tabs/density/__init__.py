"""The Density tab."""

from pdfe_app.tabs.density.scene import Turntable

__all__ = ["Turntable"]
