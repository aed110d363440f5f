"""What a mass spectrometer would see of a site: the peptide that a protease leaves around it."""

from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from Bio.Data.IUPACData import monoisotopic_protein_weights

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import running_total, stretch_counts
from succpred.encoders._migrations import StoredDigest
from succpred.encoders._scales import (
    CHARGE,
    HYDROPATHY_TENTHS,
    RETENTION_TENTHS,
    SIDE_CHAIN_MASS,
    one_of,
)
from succpred.sites import AMINO_ACIDS, Sites, per_residue, protease_named, site_peptides

_COUNTED = {"acids": one_of("DE"), "H": one_of("H"), "C": one_of("C"), "M": one_of("M")}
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

# Encoders take turns on a block, so the second finds the first's digest, in any thread.
_digests: WeakKeyDictionary[Sites, dict[str, Any]] = WeakKeyDictionary()


def digest(sites: Sites, protease: str) -> tuple[Any, np.ndarray]:
    """Return the bounds of each site's peptide, and the peptide's count of each code."""
    if protease not in (known := _digests.setdefault(sites, {})):
        peptides = site_peptides(sites, protease)
        known[protease] = peptides, stretch_counts(sites.codes, peptides.start, peptides.end)
    return known[protease]


class DigestEncoder(StoredDigest, SiteEncoder):
    """An encoder of the peptide that `protease` leaves around each site."""

    _parameter_constraints: ClassVar = {"protease": [str]}
    records_protease = True  # so a model need give it the protease only for the time of `fit`

    def __init__(self, protease: str = "trypsin") -> None:
        self.protease = protease

    def _set_up(self) -> None:
        protease_named(self.protease)
        self.protease_ = self.protease


class TrypticContext(DigestEncoder):
    """Describe the peptide in which mass spectrometry would see the site: 10 features.

    They are the number of residues between the site and the first and second cut on each side,
    and the peptide's length, mean Kyte-Doolittle hydropathy and counts of acids, H, C and M. The
    modified lysine is not cut. A terminus, or the end of a given peptide, counts as a cut.

    Parameters
    ----------
    protease : str, default="trypsin"
        trypsin, trypsin/p, lys-c, lys-c/p, arg-c, glu-c, chymotrypsin, asp-n or lys-n. Inside a
        model that is given a protease, that one takes trypsin's place.

    Attributes
    ----------
    protease_ : str
        The protease that it was fitted with.

    References
    ----------
    Kyte and Doolittle 1982, J. Mol. Biol. 157:105.

    Examples
    --------
    >>> encoder = TrypticContext().set_output(transform="pandas")
    >>> encoder.fit_transform(["AARDEKAGRAA"])["peptide_length"].item()  # DEKAGR
    6.0
    """

    def feature_names(self) -> list[str]:
        cuts = ["cut_before", "second_cut_before", "cut_after", "second_cut_after"]
        return cuts + [f"peptide_{name}" for name in ["length", "hydropathy", *_COUNTED]]

    def encode(self, sites: Sites) -> np.ndarray:
        (outer_start, start, end, outer_end), counts = digest(sites, self.protease_)
        return np.column_stack(
            [
                sites.offset - start,
                sites.offset - outer_start,
                end - sites.offset - 1,
                outer_end - sites.offset - 1,
                end - start,
                counts @ HYDROPATHY_TENTHS / (10 * (end - start)),
                *(counts @ table for table in _COUNTED.values()),
            ]
        )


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
        (outer_start, start, end, outer_end), counts = digest(sites, self.protease_)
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
