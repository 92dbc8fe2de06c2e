"""Densities as products of maximum-entropy conditionals, classification by their ratio, and deconvolution."""

import lazy_loader

# The names in __init__.pyi load on first use, so `import pdfe` waits for neither numba nor scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
