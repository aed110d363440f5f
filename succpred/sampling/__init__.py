"""Undersampling by nearest neighbours, for any numeric matrix."""

from succpred.sampling._undersampler import KNNUndersampler
from succpred.stored import publish

__all__ = ["KNNUndersampler"]

publish(__name__)
