"""Composition of k-spaced amino acid pairs."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse as sp
from sklearn.utils import check_scalar

from succpred.encoders._base import BLOCK_ROWS, SiteEncoder
from succpred.sites import AMINO_ACIDS, UNKNOWN, Sites, SitesLike


class CKSAAP(SiteEncoder):
    """The share of each ordered pair of residues, at each gap, in the window.

    A feature is count(a, gap residues, b) / the number of pairs at that gap, from 0 to 1. Padding
    and unknown residues keep their place and form no pairs; a gap with no pair is all 0.
    There are 400 × (max_gap + 1) features. Chen et al. 2007; as in Zhang et al. 2020,
    doi:10.1155/2020/8858489.

    Parameters
    ----------
    flank : int
        Residues on each side of the lysine.
    max_gap : int
        Gaps run from 0 to this.
    sparse : bool
        Return a CSR matrix.

    Examples
    --------
    >>> encoder = CKSAAP(flank=2, max_gap=0).set_output(transform="pandas")
    >>> encoder.fit_transform(["AAKAA"])["cksaap_gap0_AA"].item()
    0.5
    """

    def __init__(self, flank: int = 10, *, max_gap: int = 4, sparse: bool = False) -> None:
        self.flank = flank
        self.max_gap = max_gap
        self.sparse = sparse

    def _check_parameters(self) -> None:
        check_scalar(self.max_gap, "max_gap", Integral, min_val=0)

    def feature_names(self) -> list[str]:
        gaps = range(self.max_gap + 1)
        return [f"cksaap_gap{gap}_{a}{b}" for gap in gaps for a in AMINO_ACIDS for b in AMINO_ACIDS]

    def encode(self, sites: Sites) -> np.ndarray:
        features = np.zeros((len(sites), 400 * (self.max_gap + 1)), dtype=np.float32)
        self._fill(features, sites)
        return features

    def transform(self, X: SitesLike) -> Any:
        """Encode each site as a row of float32."""
        if not self.sparse:
            return super().transform(X)
        sites = self._prepare(X)
        rows, parts = [], [sp.csr_matrix((0, len(self.feature_names())), dtype=np.float32)]
        numbers = np.arange(len(sites))
        for block_rows, block in sites.blocks(BLOCK_ROWS):
            cells, shares = self._pairs(block)
            where = np.divmod(cells, parts[0].shape[1])
            parts.append(sp.csr_matrix((shares, where), shape=(len(block), parts[0].shape[1])))
            parts[-1].sum_duplicates()
            parts[-1].eliminate_zeros()
            rows.append(numbers[block_rows])
        return sp.vstack(parts, format="csr")[np.argsort(np.concatenate([numbers[:0], *rows]))]

    def _fill(self, zeros: np.ndarray, sites: Sites) -> None:
        # Under 5% of the output is non-zero, so only those cells are touched.
        np.add.at(zeros.reshape(-1), *self._pairs(sites))

    def _pairs(self, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
        """Return each pair's cell in the flattened output, and its share: 0 if it is no pair."""
        window = sites.window(self.flank)
        first, second = np.triu_indices(window.shape[1], 1)
        gap = second - first - 1
        order = np.argsort(gap, kind="stable")[: (gap <= self.max_gap).sum()]
        first, second, gap = first[order], second[order], gap[order]

        known = window != UNKNOWN
        codes = (window * known).astype(np.int16)
        cells = (codes * 20).take(first, axis=1) + codes.take(second, axis=1) + 400 * gap
        cells += 400 * (self.max_gap + 1) * np.arange(len(sites))[:, None]
        shares = np.tile(1 / np.bincount(gap)[gap].astype(np.float32), (len(sites), 1))
        if len(gap) and (gappy := ~known.all(axis=1)).any():
            paired = (known[gappy][:, first] & known[gappy][:, second]).astype(np.float32)
            totals = np.add.reduceat(paired, np.unique(gap, return_index=True)[1], axis=1)
            shares[gappy] = paired / np.maximum(totals, 1)[:, gap]
        return cells.ravel(), shares.ravel()
