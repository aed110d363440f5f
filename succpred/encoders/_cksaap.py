"""Composition of k-spaced amino acid pairs."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from scipy import sparse as sp

from succpred.encoders._base import BLOCK_ROWS, COUNT, FLANK, WindowEncoder
from succpred.encoders._migrations import StoredPairs
from succpred.encoders._scales import CHEMICAL_GROUPS, EACH_RESIDUE, membership
from succpred.sites import AMINO_ACIDS, Sites


class CKSAAP(StoredPairs, WindowEncoder):
    """Composition of k-spaced amino acid pairs (CKSAAP) in the window.

    For each ordered pair of residues (a, b) and each gap, the feature is the number of times that a
    is followed by b with that many residues between them, divided by the number of all pairs at
    that gap. It ranges from 0 to 1. Padding and unknown residues keep their positions but are not
    part of any pair. If a window has no pair at some gap, all features of that gap are 0. There are
    400 × (max_gap + 1) features, or 25 × (max_gap + 1) with `grouped=True`.

    Read more in the [user guide](../encoders.md#the-residues-around-the-site).

    Parameters
    ----------
    flank : int, default=10
        Residues on each side of the lysine.
    max_gap : int, default=4
        The largest number of residues between the two residues of a pair. All gaps from 0 to
        `max_gap` are counted.
    grouped : bool or dict, default=False
        Count pairs of residue groups instead of pairs of residues, which papers call CKSAAGP. True
        uses the five groups of `EGAAC`. A dict such as `{"acid": "DE", "base": "KR"}` defines your
        own groups; residues that belong to no group are not part of any pair.
    sparse : bool, default=False
        Return a CSR matrix.

    References
    ----------
    Chen et al. 2007; as in Zhang et al. 2020, doi:10.1155/2020/8858489.

    Examples
    --------
    >>> encoder = CKSAAP(flank=2, max_gap=0).set_output(transform="pandas")
    >>> encoder.fit_transform(["AAKAA"])["cksaap_gap0_AA"].item()
    0.5
    >>> encoder = encoder.set_params(grouped=True)
    >>> encoder.fit_transform(["DEKAA"])["cksaap_gap0_negative_positive"].item()
    0.25
    """

    _parameter_constraints: ClassVar = {
        "flank": [FLANK],
        "max_gap": [COUNT],
        "grouped": ["boolean", Mapping],
        "sparse": ["boolean"],
    }

    def __init__(
        self,
        flank: int = 10,
        *,
        max_gap: int = 4,
        grouped: bool | Mapping[str, str] = False,
        sparse: bool = False,
    ) -> None:
        self.flank = flank
        self.max_gap = max_gap
        self.grouped = grouped
        self.sparse = sparse

    def _set_up(self) -> None:
        listed = [residue for group in self._groups().values() for residue in group]
        if not listed or len(set(listed) & set(AMINO_ACIDS)) < len(listed):
            raise ValueError(
                f"grouped must list residues from {AMINO_ACIDS}, each in one group only; "
                f"got {self.grouped!r}."
            )

    def _groups(self) -> Mapping[str, str]:
        if isinstance(self.grouped, Mapping):
            return self.grouped
        return CHEMICAL_GROUPS if self.grouped else EACH_RESIDUE

    def feature_names(self) -> list[str]:
        groups, between = self._groups(), "_" if self.grouped else ""
        gaps = range(self.max_gap + 1)
        return [f"cksaap_gap{gap}_{a}{between}{b}" for gap in gaps for a in groups for b in groups]

    def encode(self, sites: Sites) -> np.ndarray:
        features = np.zeros((len(sites), len(self.feature_names())), dtype=np.float32)
        self._fill(features, sites)
        return features

    def _transform(self, sites: Sites) -> Any:
        if not self.sparse:
            return super()._transform(sites)
        rows, parts = [], [sp.csr_matrix((0, len(self.feature_names())), dtype=np.float32)]
        numbers = np.arange(len(sites))
        for block_rows, block in sites.blocks(BLOCK_ROWS):
            cells, fractions = self._pairs(block)
            where = np.divmod(cells, parts[0].shape[1])
            parts.append(sp.csr_matrix((fractions, where), shape=(len(block), parts[0].shape[1])))
            parts[-1].sum_duplicates()
            parts[-1].eliminate_zeros()
            rows.append(numbers[block_rows])
        return sp.vstack(parts, format="csr")[np.argsort(np.concatenate([numbers[:0], *rows]))]

    def _fill(self, zeros: np.ndarray, sites: Sites) -> None:
        # Fewer than 5% of the cells are non-zero, so only those are written. Reshaping is safe
        # because `zeros` holds whole rows: an encoder that overrides `_transform` never shares its
        # output matrix with another encoder.
        np.add.at(zeros.reshape(-1), *self._pairs(sites))

    def _pairs(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair's index in the flattened output, and the fraction to add there.

        The fraction is 0 for a pair that includes padding or an unknown or ungrouped residue.
        """
        window = sites.window(self.flank)
        first, second = np.triu_indices(window.shape[1], 1)
        gap = second - first - 1
        order = np.argsort(gap, kind="stable")[: (gap <= self.max_gap).sum()]
        first, second, gap = first[order], second[order], gap[order]

        in_group = membership(self._groups().values())
        size = in_group.shape[1]
        known = in_group.any(axis=1).take(window)
        codes = in_group.argmax(axis=1).astype(np.int16).take(window)
        cells = (codes * size).take(first, axis=1) + codes.take(second, axis=1) + size**2 * gap
        cells += size**2 * (self.max_gap + 1) * np.arange(len(sites))[:, None]
        fractions = np.tile(1 / np.bincount(gap)[gap].astype(np.float32), (len(sites), 1))
        if len(gap) and (incomplete := ~known.all(axis=1)).any():
            paired = (known[incomplete][:, first] & known[incomplete][:, second]).astype(np.float32)
            totals = np.add.reduceat(paired, np.unique(gap, return_index=True)[1], axis=1)
            fractions[incomplete] = paired / np.maximum(totals, 1)[:, gap]
        return cells.ravel(), fractions.ravel()
