"""Densities over rows with gaps: bands that were not detected, or not observed."""
