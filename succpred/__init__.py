"""Predict lysine succinylation sites, with scikit-learn estimators."""

from importlib.metadata import version

import lazy_loader

from succpred.stored import keep_old_paths

# The names are listed in __init__.pyi and imported on first use, so that the command starts fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = version("succpred")
keep_old_paths("succpred.trees")
