"""The bigram transform that two encoders share."""

import numpy as np

from succpred.sites import Sites


def bigrams(sites: Sites, track: str, flank: int) -> np.ndarray:
    """Sum the outer products of neighbouring rows of a track, over the mirrored window."""
    rows = sites.track_window(track, flank, mirror=True).astype(np.float64)
    return (rows[:, :-1].transpose(0, 2, 1) @ rows[:, 1:]).reshape(len(sites), -1)
