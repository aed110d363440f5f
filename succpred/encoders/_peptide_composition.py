"""What the site's peptide is made of."""

import numpy as np
from Bio.Data.IUPACData import monoisotopic_protein_weights

from succpred.encoders._counting import running_total
from succpred.encoders._digest_encoder import DigestEncoder, digest
from succpred.encoders._scales import CHARGE, RETENTION_TENTHS, SIDE_CHAIN_MASS, one_of
from succpred.sites import AMINO_ACIDS, Sites, per_residue

_WATER = 18.010565
_MICRODALTONS = np.rint(
    1e6 * per_residue({a: mass - _WATER for a, mass in monoisotopic_protein_weights.items()})
).astype(np.int64)
_TOTALS = {
    "charge": CHARGE,
    "bases": one_of("KRH"),
    "aromatics": one_of("FWY"),
    "aliphatics": one_of("ILV"),
}
_STRETCHES = ["whole", "to_site", "from_site", "missing_cut_before", "missing_cut_after"]


class PeptideComposition(DigestEncoder):
    """What decides how the site's peptide elutes and ionises: 34 features.

    They are its residue counts, unmodified monoisotopic mass, charge and counts of bases,
    aromatics and aliphatics; its summed retention coefficients (whole, either side of the site,
    and with one missed cut on either side) and their mean; its length with a missed cut; and the
    site's place in it.

    Parameters
    ----------
    protease : str, default="trypsin"
        As in `TrypticContext`.

    See Also
    --------
    TrypticContext : Where the cuts lie.

    References
    ----------
    Krokhin et al. 2004, doi:10.1074/mcp.M400031-MCP200, for the retention coefficients.

    Examples
    --------
    >>> encoder = PeptideComposition().set_output(transform="pandas")
    >>> encoder.fit_transform(["AARDEKAGRAA"])["peptide_count_A"].item()  # DEKAGR
    1.0
    """

    def _set_up(self) -> None:
        super()._set_up()
        self.has_v1_masses_ = False

    def feature_names(self) -> list[str]:
        names = [
            *(f"count_{residue}" for residue in AMINO_ACIDS),
            "mass",
            *_TOTALS,
            *(f"retention_{stretch}" for stretch in [*_STRETCHES, "mean"]),
            *(f"length_{stretch}" for stretch in _STRETCHES[3:]),
            "site_share",
        ]
        return [f"peptide_{name}" for name in names]

    def encode(self, sites: Sites) -> np.ndarray:
        (outer_start, start, end, outer_end), counts = digest(sites, self.protease)
        site = sites.offset
        stretches = [
            (start, end),
            (start, site),
            (site, end),
            (outer_start, end),
            (start, outer_end),
        ]
        running = running_total(RETENTION_TENTHS.take(sites.codes))
        retention = [(running[b] - running[a]) / 10 for a, b in stretches]
        return np.column_stack(
            [
                counts[:, :20],
                self._mass(counts),
                *(counts @ table for table in _TOTALS.values()),
                *retention,
                retention[0] / (end - start),
                *(b - a for a, b in stretches[3:]),
                (site - start) / (end - start),
            ]
        )

    def _mass(self, counts: np.ndarray) -> np.ndarray:
        if self.has_v1_masses_:  # a stored model's trees split on these rougher sums
            return counts @ (SIDE_CHAIN_MASS + 56)
        return counts @ _MICRODALTONS / 1e6 + _WATER
