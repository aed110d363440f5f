"""CTD and conjoint triads: encoders that describe the window as a series of residue classes."""

from itertools import product

import numpy as np

from succpred.encoders._base import WindowEncoder
from succpred.encoders._counting import window_totals
from succpred.encoders._scales import membership
from succpred.sites import UNKNOWN, Sites

_PROPERTIES = {
    "hydrophobicity_PRAM900101": ["RKEDQN", "GASTPHY", "CLVIMFW"],
    "hydrophobicity_ARGP820101": ["QSTNGDE", "RAHCKMV", "LYPFIW"],
    "hydrophobicity_ZIMJ680101": ["QNGSWTDERA", "HMCKV", "LPFYI"],
    "hydrophobicity_PONP930101": ["KPDESNQT", "GRHA", "YMFWLCVI"],
    "hydrophobicity_CASG920101": ["KDEQPSRNTG", "AHYMLV", "FIWC"],
    "hydrophobicity_ENGD860101": ["RDKENQHYP", "SGTAW", "CVLIMF"],
    "hydrophobicity_FASG890101": ["KERSQD", "NTPG", "AYHWVMFLIC"],
    "volume": ["GASTPDC", "NVEQIL", "MHKFRYW"],
    "polarity": ["LIFWCMVY", "PATGS", "HQRKNED"],
    "polarizability": ["GASDT", "CPNVEQIL", "KMHFRYW"],
    "charge": ["KR", "ANCQGHILMFPSTWYV", "DE"],
    "structure": ["EALMQKRH", "VIYCWFT", "GNPSD"],
    "accessibility": ["ALFCGIVW", "RKQEND", "MSPTHY"],
}
_IN_CLASS = membership(residues for classes in _PROPERTIES.values() for residues in classes)
_TRIAD_CLASSES = ["AGV", "ILFP", "YMTS", "HNQW", "RK", "DE", "C"]


def _transition_table() -> np.ndarray:
    """Tabulate whether each pair of residues goes between classes 1 and 2, 1 and 3, or 2 and 3."""
    in_group = _IN_CLASS.reshape(UNKNOWN + 1, -1, 3)
    forward = in_group[:, None, :, [0, 0, 1]] & in_group[None, :, :, [1, 2, 2]]
    return (forward | forward.swapaxes(0, 1)).reshape((UNKNOWN + 1) ** 2, -1)


_TRANSITIONS = _transition_table()


class CTD(WindowEncoder):
    """Composition, transition and distribution of residue classes in the window: 273 features.

    Each of 13 physicochemical properties divides the 20 residues into three classes.

    - Composition (39 features) is the fraction of the residues that belong to each class.
    - Transition (39 features) is the fraction of adjacent pairs in which one residue belongs to one
      given class and the other to another, in either order.
    - Distribution (195 features) describes where the n residues of a class lie. It gives the
      positions of the 1st, ⌊n / 4⌋-th, ⌊n / 2⌋-th, ⌊3n / 4⌋-th and n-th of them (a rank below 1
      counts as 1) as percentages of the length. All five are 0 if the class does not occur.

    Padding and unknown residues are not counted, and are not part of any pair.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.

    References
    ----------
    Dubchak et al. 1995, PNAS 92:8700. The classes are those of iFeatureOmega: Chen et al. 2022,
    doi:10.1093/nar/gkac351.

    Examples
    --------
    >>> features = CTD(flank=2).set_output(transform="pandas").fit_transform(["AEKAD"])
    >>> features[["ctdt_charge_13", "ctdd_charge_3_first"]].to_numpy().tolist()
    [[0.25, 40.0]]
    """

    def feature_names(self) -> list[str]:
        positions = ["first", "25", "50", "75", "last"]
        return [
            *(f"ctdc_{name}_{group}" for name in _PROPERTIES for group in "123"),
            *(f"ctdt_{name}_{pair}" for name in _PROPERTIES for pair in ["12", "13", "23"]),
            *("_".join(["ctdd", *parts]) for parts in product(_PROPERTIES, "123", positions)),
        ]

    def encode(self, sites: Sites) -> np.ndarray:
        window = sites.window(self.flank)
        known = window != UNKNOWN
        length = known.sum(axis=1, keepdims=True, dtype=np.float32)
        pairs = (known[:, :-1] & known[:, 1:]).sum(axis=1, keepdims=True, dtype=np.float32)
        counts = window_totals(_IN_CLASS, window)
        pair_codes = window[:, :-1] * np.uint16(UNKNOWN + 1) + window[:, 1:]
        return np.hstack(
            [
                counts / length,
                window_totals(_TRANSITIONS, pair_codes) / np.maximum(pairs, 1),
                _distribution(window, counts) * np.float32(100) / length,
            ]
        )


def _distribution(window: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Find the positions of each class's first, 25%, 50%, 75% and last residue.

    The window is scanned from left to right, and each position counter advances until the wanted
    number of residues has been seen. Unknown residues do not advance it.
    """
    quarters = np.arange(5, dtype=np.uint16)[:, None, None] * counts // 4
    wanted = (np.maximum(quarters, 1) * (counts > 0)).astype(counts.dtype)
    seen, positions = np.zeros_like(counts), np.zeros_like(wanted)
    for codes in window.T:
        is_sought = seen < wanted
        is_sought[:, codes == UNKNOWN] = False
        positions += is_sought.view(np.uint8)
        seen += _IN_CLASS.take(codes, axis=0)
    return np.stack(list(positions), axis=2).reshape(len(window), -1)


class CTriad(WindowEncoder):
    """Conjoint triads: how often each sequence of three residue classes occurs in the window.

    The residues are grouped by side-chain dipole and volume into seven classes: AGV, ILFP, YMTS,
    HNQW, RK, DE and C. That gives 7³ = 343 features. Each is (count - smallest count) / largest
    count, and ranges from 0 to 1. Padding and unknown residues keep their positions but are not
    part of any triad. If a window has no triad, all its features are 0.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.

    References
    ----------
    Shen et al. 2007, PNAS 104:4337.

    Examples
    --------
    >>> encoder = CTriad(flank=3).set_output(transform="pandas")
    >>> encoder.fit_transform(["AGVKAAA"])["ctriad_AGV_AGV_RK"].item()
    0.5
    """

    def feature_names(self) -> list[str]:
        return ["_".join(["ctriad", *triad]) for triad in product(_TRIAD_CLASSES, repeat=3)]

    def encode(self, sites: Sites) -> np.ndarray:
        size = len(_TRIAD_CLASSES)
        # Triads with an unknown residue get an index past the last real triad. They are counted in
        # an extra column, which is dropped below.
        class_of = np.append(membership(_TRIAD_CLASSES)[:UNKNOWN].argmax(axis=1), size**3)
        classes = class_of.astype(np.int16).take(sites.window(self.flank))
        triads = (classes[:, :-2] * size + classes[:, 1:-1]) * size + classes[:, 2:]
        counts = np.zeros((len(sites), size**3 + 1), dtype=np.min_scalar_type(classes.shape[1]))
        cells = np.minimum(triads, size**3) + np.arange(0, counts.size, size**3 + 1)[:, None]
        np.add.at(counts.reshape(-1), cells.ravel(), counts.dtype.type(1))
        counts = counts[:, :-1]
        greatest = counts.max(axis=1, keepdims=True, initial=1).astype(np.float32)
        return (counts - counts.min(axis=1, keepdims=True)) / greatest
