"""Physicochemical properties of the residues around the site."""

import numpy as np

from succpred.encoders._base import WindowEncoder, window_names
from succpred.encoders._scales import (
    CHARGE,
    HELIX_COST,
    HYDROPATHY_TENTHS,
    SIDE_CHAIN_MASS,
    indicator,
)
from succpred.sites import Sites

_PROPERTIES = {
    "hydropathy": HYDROPATHY_TENTHS / 10,
    "charge": CHARGE,
    "mass": SIDE_CHAIN_MASS,
    "helix": HELIX_COST,
}
_SUMMED = {"hydropathy": HYDROPATHY_TENTHS} | {
    group: indicator(group) for group in ["DE", "K", "R", "FWY", "AG", "ST", "P", "ILV", "NQ"]
}
_PROPERTY_TABLE = np.column_stack(list(_PROPERTIES.values())).astype(np.float32)
_SUMMED_TABLE = np.column_stack(list(_SUMMED.values())).astype(np.float32)
# Segments of the window, as the first and last offset from the lysine.
_SEGMENTS = {
    "left4": (-4, -1),
    "right4": (1, 4),
    "left": (-np.inf, -1),
    "right": (1, np.inf),
    "within2": (-2, 2),
    "within6": (-6, 6),
}
_TURNS = {"helix": 100, "strand": 170}  # degrees of rotation per residue
_MOMENT_FLANK = 7


class WindowProperties(WindowEncoder):
    """Physicochemical properties at each position in the window, and their sums over segments.

    There are 4 × (2 × flank + 1) + 64 features:

    - the hydropathy, charge, side-chain mass and helix propensity (as an energy cost) at each
      position;
    - the total hydropathy (multiplied by 10) and the counts of nine groups of residues, in each of
      six segments of the window, without the lysine itself;
    - the hydrophobic moment of the nearest 7 residues on each side, assuming a helix and assuming a
      strand: its magnitude, and its component in the direction of the lysine's side chain.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.

    References
    ----------
    Kyte and Doolittle 1982 for hydropathy, and Pace and Scholtz 1998 for helix propensity.

    Examples
    --------
    >>> encoder = WindowProperties(flank=2).set_output(transform="pandas")
    >>> encoder.fit_transform(["DEKAE"])["sum_left_DE"].item()
    2.0
    """

    def feature_names(self) -> list[str]:
        return [
            *window_names("property", self.flank, list(_PROPERTIES)),
            *(f"sum_{segment}_{name}" for segment in _SEGMENTS for name in _SUMMED),
            *(f"moment_{turn}_{part}" for turn in _TURNS for part in ("facing", "size")),
        ]

    def encode(self, sites: Sites) -> np.ndarray:
        window, steps = sites.window(self.flank), np.arange(-self.flank, self.flank + 1)
        columns = [_PROPERTY_TABLE.take(window, axis=0).reshape(len(sites), -1)]

        # All values are small integers, so the matrix products are exact in any summation order.
        by_position = _SUMMED_TABLE.take(window.T, axis=0)
        in_segment = [(a <= steps) & (steps <= b) & (steps != 0) for a, b in _SEGMENTS.values()]
        sums = np.array(in_segment, dtype=np.float32) @ by_position.reshape(len(steps), -1)
        columns += list(sums.reshape(len(in_segment), len(sites), -1))
        near = (steps != 0) & (np.abs(steps) <= _MOMENT_FLANK)
        hydropathy = by_position[:, :, 0].astype(float)
        for turn in _TURNS.values():
            angles = np.radians(turn * steps)
            directions = np.rint(1000 * near * np.array([np.cos(angles), np.sin(angles)]))
            facing, across = directions @ hydropathy / 10_000
            columns.append(np.column_stack([facing, np.sqrt(facing**2 + across**2)]))
        return np.hstack(columns, dtype=np.float32)
