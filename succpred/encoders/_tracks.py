"""Encoders of per-residue tracks, such as profiles, structure and disorder."""

import numpy as np

from succpred.encoders._base import WindowEncoder, window_names
from succpred.profiles import Source
from succpred.sites import AMINO_ACIDS, Sites

_STATES = ["helix", "strand", "coil"]


class _TrackEncoder(WindowEncoder):
    def __init__(self, flank: int = 10, *, source: Source | None = None) -> None:
        self.flank = flank
        self.source = source


class _MirroredEncoder(_TrackEncoder):
    def __init__(self, flank: int = 15, *, source: Source | None = None) -> None:
        super().__init__(flank, source=source)

    def _rows(self, sites: Sites) -> np.ndarray:
        parts = [sites.track_window(track, self.flank, mirror=True) for track in self.tracks]
        return np.concatenate(parts, axis=2)


class _BigramEncoder(_MirroredEncoder):
    def encode(self, sites: Sites) -> np.ndarray:
        rows = self._rows(sites).astype(np.float64)
        return (rows[:, :-1].transpose(0, 2, 1) @ rows[:, 1:]).reshape(len(sites), -1)


class Disorder(_TrackEncoder):
    """The disorder score of each residue in the window, from 0 to 1.

    Positions beyond a terminus are 0. There are 2 × flank + 1 features.

    Read more in the [user guide](../encoders.md#profiles-structure-and-outside-knowledge).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    source : source, default=None
        The source of the per-residue tracks. None means `PredictedProfiles()`.

    References
    ----------
    Zhang et al. 2020, doi:10.1155/2020/8858489.

    Examples
    --------
    >>> Disorder(flank=2).fit_transform(["--KSE"])[0, :2].tolist()
    [0.0, 0.0]
    """

    tracks = ("disorder",)

    def feature_names(self) -> list[str]:
        return window_names("disorder", self.flank)

    def encode(self, sites: Sites) -> np.ndarray:
        return sites.track_window("disorder", self.flank)[:, :, 0]


class PSSM(_TrackEncoder):
    """The window's rows of the position-specific scoring matrix, followed by their column means.

    Each residue has 20 log-odds scores. Rows beyond a terminus are 0, and are left out of the 20
    means. There are 20 × (2 × flank + 2) features.

    Read more in the [user guide](../encoders.md#profiles-structure-and-outside-knowledge).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    source : source, default=None
        The source of the per-residue tracks. None means `PredictedProfiles()`.

    References
    ----------
    Zhang et al. 2020, doi:10.1155/2020/8858489.

    Examples
    --------
    >>> PSSM().fit_transform(["VQLLEGEVTPKKSAMGDDGTI"]).shape
    (1, 440)
    """

    tracks = ("pssm",)

    def feature_names(self) -> list[str]:
        means = [f"pssm_mean_{residue}" for residue in AMINO_ACIDS]
        return window_names("pssm", self.flank, AMINO_ACIDS) + means

    def encode(self, sites: Sites) -> np.ndarray:
        rows = sites.track_window("pssm", self.flank)
        means = rows.sum(axis=1, dtype=float) / sites.inside(self.flank).sum(axis=1, keepdims=True)
        return np.hstack([rows.reshape(len(sites), -1), means], dtype=np.float32)


class StructureWindow(_MirroredEncoder):
    """Accessible surface area, secondary structure and backbone angles along the window.

    Each residue has eight values: its accessible surface area (ASA), its probabilities of helix,
    strand and coil, and the angles phi, psi, theta and tau. The window is mirrored at a terminus: a
    missing position takes the values of the position at the same distance on the other side of the
    lysine, or 0 if that is missing too. There are 8 × (2 × flank + 1) features.

    Read more in the [user guide](../encoders.md#profiles-structure-and-outside-knowledge).

    Parameters
    ----------
    flank : int, default=15
        Residues on each side of the lysine.
    source : source, default=None
        The source of the per-residue tracks. None means `PredictedProfiles()`.

    References
    ----------
    López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Examples
    --------
    >>> left, site, right = StructureWindow(flank=1).fit_transform(["-KA"]).reshape(3, 8)
    >>> bool((left == right).all())
    True
    """

    tracks = ("asa", "ss3", "phi", "psi", "theta", "tau")

    def feature_names(self) -> list[str]:
        return window_names("structure", self.flank, ["asa", *_STATES, *self.tracks[2:]])

    def encode(self, sites: Sites) -> np.ndarray:
        return self._rows(sites).reshape(len(sites), -1)


class PSSMBigram(_BigramEncoder):
    """Profile bigrams: the expected count of each pair of adjacent residues in the window.

    B[p, q] = Σ m[k, p] · m[k + 1, q], summed over the positions k of the window, where m[k, p] is
    the frequency of residue p at position k in the sequence profile (the `frequency` track). The
    400 features sum to the number of adjacent pairs. The window is mirrored at a terminus, as in
    `StructureWindow`.

    Read more in the [user guide](../encoders.md#profiles-structure-and-outside-knowledge).

    Parameters
    ----------
    flank : int, default=15
        Residues on each side of the lysine.
    source : source, default=None
        The source of the per-residue tracks. None means `PredictedProfiles()`.

    References
    ----------
    López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Examples
    --------
    >>> round(PSSMBigram(flank=2).fit_transform(["AAKAA"]).sum().item(), 3)
    4.0
    """

    tracks = ("frequency",)

    def feature_names(self) -> list[str]:
        return [f"pssm_bigram_{a}{b}" for a in AMINO_ACIDS for b in AMINO_ACIDS]


class StructureBigram(_BigramEncoder):
    """Structure bigrams: the expected count of each pair of adjacent secondary structure states.

    B[p, q] = Σ m[k, p] · m[k + 1, q], summed over the positions k of the window, where m[k, p] is
    the probability of state p (helix, strand or coil) at position k (the `ss3` track). The 9
    features sum to the number of adjacent pairs. The window is mirrored at a terminus, as in
    `StructureWindow`.

    Read more in the [user guide](../encoders.md#profiles-structure-and-outside-knowledge).

    Parameters
    ----------
    flank : int, default=15
        Residues on each side of the lysine.
    source : source, default=None
        The source of the per-residue tracks. None means `PredictedProfiles()`.

    References
    ----------
    López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Examples
    --------
    >>> round(StructureBigram(flank=3).fit_transform(["AAAKAAA"]).sum().item(), 3)
    6.0
    """

    tracks = ("ss3",)

    def feature_names(self) -> list[str]:
        return [f"structure_bigram_{a}_{b}" for a in _STATES for b in _STATES]
