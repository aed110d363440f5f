"""What the site's peptide is made of."""

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import running_total, stretch_counts
from succpred.encoders._digest import protease_named, site_peptides
from succpred.encoders._scales import CHARGE, RETENTION_TENTHS, SIDE_CHAIN_MASS, one_of
from succpred.sites import AMINO_ACIDS, Sites

_BACKBONE_MASS = 56
_TOTALS = {
    "mass": SIDE_CHAIN_MASS + _BACKBONE_MASS,
    "charge": CHARGE,
    "bases": one_of("KRH"),
    "aromatics": one_of("FWY"),
    "aliphatics": one_of("ILV"),
}
_STRETCHES = ["whole", "to_site", "from_site", "missing_cut_before", "missing_cut_after"]


class PeptideComposition(SiteEncoder):
    """What decides how the site's peptide elutes and ionises: 34 features.

    They are its residue counts, mass, charge and counts of bases, aromatics and aliphatics; its
    summed retention coefficients (whole, either side of the site, and with one missed cut on
    either side) and their mean; its length with a missed cut; and the site's place in it.

    Parameters
    ----------
    protease : str
        As in `TrypticContext`.

    Examples
    --------
    >>> encoder = PeptideComposition().set_output(transform="pandas")
    >>> encoder.fit_transform(["AARDEKAGRAA"])["peptide_count_A"].item()  # DEKAGR
    1.0
    """

    def __init__(self, protease: str = "trypsin") -> None:
        self.protease = protease

    def _check_parameters(self) -> None:
        protease_named(self.protease)

    def feature_names(self) -> list[str]:
        names = [
            *(f"count_{residue}" for residue in AMINO_ACIDS),
            *_TOTALS,
            *(f"retention_{stretch}" for stretch in [*_STRETCHES, "mean"]),
            *(f"length_{stretch}" for stretch in _STRETCHES[3:]),
            "site_share",
        ]
        return [f"peptide_{name}" for name in names]

    def encode(self, sites: Sites) -> np.ndarray:
        outer_start, start, end, outer_end = site_peptides(sites, self.protease)
        counts, site = stretch_counts(sites.codes, start, end), sites.offset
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
                *(counts @ table for table in _TOTALS.values()),
                *retention,
                retention[0] / (end - start),
                *(b - a for a, b in stretches[3:]),
                (site - start) / (end - start),
            ]
        )
