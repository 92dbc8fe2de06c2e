"""Catalogues that come with the engine, or that it downloads."""
