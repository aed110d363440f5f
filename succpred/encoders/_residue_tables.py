"""Encoders that replace each residue of the window with its row in a look-up table."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from succpred.encoders._base import FLANK, WindowEncoder, window_names
from succpred.encoders._scales import Z_SCALES, blosum62
from succpred.sites import AMINO_ACIDS, UNKNOWN, Sites, per_residue

# fmt: off
DEFAULT_INDICES = (
    "ANDN920101", "ARGP820101", "ARGP820102", "ARGP820103",
    "BEGF750101", "BEGF750102", "BEGF750103", "BHAR880101",
)
# fmt: on


class _TableEncoder(WindowEncoder):
    _prefix: ClassVar[str]

    @abstractmethod
    def _table(self) -> tuple[Sequence[str], np.ndarray]:
        """Return the names of the table's columns, and the table, with a row per residue code."""

    def feature_names(self) -> list[str]:
        return window_names(self._prefix, self.flank, self._table()[0])

    def encode(self, sites: Sites) -> np.ndarray:
        table = np.ascontiguousarray(self._table()[1], dtype=np.float32)
        return table.take(sites.window(self.flank), axis=0).reshape(len(sites), -1)


class OneHotWindow(_TableEncoder):
    """One-hot encoding of the residue at each position in the window.

    Papers also call this the binary encoding. Padding and unknown residues are all 0. There are 20
    × (2 × flank + 1) features.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.

    Examples
    --------
    >>> features = OneHotWindow(flank=1).set_output(transform="pandas").fit_transform(["-KE"])
    >>> features.columns[features.iloc[0] == 1].tolist()
    ['residue_+0_K', 'residue_+1_E']
    """

    _prefix = "residue"

    def _table(self) -> tuple[Sequence[str], np.ndarray]:
        return AMINO_ACIDS, np.eye(UNKNOWN + 1, UNKNOWN)


class BLOSUM62(_TableEncoder):
    """Each residue's 20 substitution scores in BLOSUM62, from -4 to 11.

    Padding and unknown residues are all 0. There are 20 × (2 × flank + 1) features.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.

    References
    ----------
    Henikoff and Henikoff 1992, PNAS 89:10915. The matrix is Biopython's.

    Examples
    --------
    >>> encoder = BLOSUM62(flank=1).set_output(transform="pandas")
    >>> encoder.fit_transform(["AKW"])["blosum62_+1_W"].item()
    11.0
    """

    _prefix = "blosum62"

    def _table(self) -> tuple[Sequence[str], np.ndarray]:
        return AMINO_ACIDS, blosum62()


class ZScale(_TableEncoder):
    """Each residue's five z-scales, the principal components of its physical properties.

    z1 reflects lipophilicity, z2 size, z3 polarity, and z4 and z5 electronic effects. Padding and
    unknown residues are all 0. There are 5 × (2 × flank + 1) features.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.

    References
    ----------
    Sandberg et al. 1998, J. Med. Chem. 41:2481.

    Examples
    --------
    >>> encoder = ZScale(flank=1).set_output(transform="pandas")
    >>> round(encoder.fit_transform(["EKA"])["zscale_-1_z4"].item(), 2)
    -3.04
    """

    _prefix = "zscale"

    def _table(self) -> tuple[Sequence[str], np.ndarray]:
        return ["z1", "z2", "z3", "z4", "z5"], Z_SCALES


class AAIndex(_TableEncoder):
    """Each residue's values on amino acid scales from the AAindex database.

    The values are used as published, without standardisation. Padding and unknown residues are all
    0. There are len(indices) × (2 × flank + 1) features.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    indices : str or sequence of str, default=None
        Accession numbers such as "KYTJ820101", or "all" for every scale that has a value for all
        20 residues. None means the eight scales that iFeatureOmega uses by default.

    Attributes
    ----------
    indices_ : list of str
        The accession numbers.
    table_ : ndarray of shape (21, n_indices)
        The values, by residue code.

    References
    ----------
    Kawashima and Kanehisa 2000, Nucleic Acids Res. 28:374. The scales are the `aaindex` package's.

    Examples
    --------
    >>> AAIndex(flank=1, indices=["KYTJ820101"]).fit_transform(["IK-"]).round().tolist()
    [[4.0, -4.0, 0.0]]
    """

    _parameter_constraints: ClassVar = {"flank": [FLANK], "indices": [Iterable, None]}
    _prefix = "aaindex"

    def __init__(self, flank: int = 10, *, indices: str | Sequence[str] | None = None) -> None:
        self.flank = flank
        self.indices = indices

    def _set_up(self) -> None:
        from aaindex import aaindex1

        asked = DEFAULT_INDICES if self.indices is None else self.indices
        names = [asked] if isinstance(asked, str) else list(asked)
        if names == ["all"]:
            names = [n for n in aaindex1.record_codes() if None not in aaindex1.values(n).values()]
        if not names:
            raise ValueError("indices is empty; give accession numbers such as 'KYTJ820101'.")
        scales = {}
        for name in (str(name).strip().upper() for name in names):
            if name not in aaindex1:
                raise ValueError(f"indices: AAindex has no scale with the accession {name!r}.")
            values = aaindex1.values(name)
            if missing := [residue for residue in AMINO_ACIDS if values[residue] is None]:
                raise ValueError(f"indices: {name} has no value for {', '.join(missing)}.")
            scales[name] = per_residue(values)
        self.indices_, self.table_ = list(scales), np.column_stack(list(scales.values()))

    def _table(self) -> tuple[Sequence[str], np.ndarray]:
        return self.indices_, self.table_
