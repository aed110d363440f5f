"""Encoders of the proteolytic peptide in which mass spectrometry would detect a site."""

from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from Bio.Data.IUPACData import monoisotopic_protein_weights

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import running_total, segment_counts
from succpred.encoders._migrations import StoredDigest
from succpred.encoders._scales import (
    CHARGE,
    HYDROPATHY_TENTHS,
    RETENTION_TENTHS,
    SIDE_CHAIN_MASS,
    indicator,
)
from succpred.sites import AMINO_ACIDS, Sites, per_residue, protease_named, site_peptides

_COUNTED = {"acids": indicator("DE"), "H": indicator("H"), "C": indicator("C"), "M": indicator("M")}
_WATER = 18.010565
_MICRODALTONS = np.rint(
    1e6 * per_residue({a: mass - _WATER for a, mass in monoisotopic_protein_weights.items()})
).astype(np.int64)
_TOTALS = {
    "charge": CHARGE,
    "bases": indicator("KRH"),
    "aromatics": indicator("FWY"),
    "aliphatics": indicator("ILV"),
}
_SEGMENTS = ["whole", "to_site", "from_site", "missing_cut_before", "missing_cut_after"]

# Several encoders process each block of sites, and share its digest through this cache. It is keyed
# by the block, so threads do not interfere with each other.
_digests: WeakKeyDictionary[Sites, dict[str, Any]] = WeakKeyDictionary()


def digest(sites: Sites, protease: str) -> tuple[Any, np.ndarray]:
    """Return the bounds of each site's peptide, and the peptide's count of each residue code."""
    if protease not in (known := _digests.setdefault(sites, {})):
        peptides = site_peptides(sites, protease)
        known[protease] = peptides, segment_counts(sites.codes, peptides.start, peptides.end)
    return known[protease]


class DigestEncoder(StoredDigest, SiteEncoder):
    """Base class for encoders of the peptide that contains each site after an in-silico digest."""

    _parameter_constraints: ClassVar = {"protease": [str]}
    records_protease = True  # it keeps `protease_`, so a Pipeline may reset `protease` after `fit`

    def __init__(self, protease: str = "trypsin") -> None:
        self.protease = protease

    def _set_up(self) -> None:
        protease_named(self.protease)
        self.protease_ = self.protease


class TrypticContext(DigestEncoder):
    """Describe the peptide in which mass spectrometry would detect the site: 10 features.

    Four features are the number of residues between the lysine and the first and second cleavage
    site on each side. The others are the peptide's length, its mean Kyte-Doolittle hydropathy, and
    its counts of acidic residues (D and E), H, C and M. The protease is assumed not to cleave at
    the modified lysine. A protein's terminus counts as a cleavage site, and so does the end of an
    input peptide.

    Read more in the [user guide](../encoders.md#the-peptide-and-the-protein).

    Parameters
    ----------
    protease : str, default="trypsin"
        trypsin, trypsin/p, lys-c, lys-c/p, arg-c, glu-c, chymotrypsin, asp-n or lys-n. If the
        encoder is part of a model that has its own `protease`, that replaces the default.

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
    """Properties that determine how the site's peptide elutes and ionises: 34 features.

    The peptide is the same as in `TrypticContext`. The features are:

    - its count of each residue, its unmodified monoisotopic mass, its net charge, and its counts of
      basic, aromatic and aliphatic residues;
    - the sum of the retention coefficients over the whole peptide, over the part on each side of
      the lysine, and over the peptide extended by one missed cleavage on each side, and the mean
      coefficient of the peptide;
    - its length with one missed cleavage on each side;
    - the relative position of the lysine in the peptide.

    Read more in the [user guide](../encoders.md#the-peptide-and-the-protein).

    Parameters
    ----------
    protease : str, default="trypsin"
        The protease of the digest, as in `TrypticContext`.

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
            *(f"retention_{segment}" for segment in [*_SEGMENTS, "mean"]),
            *(f"length_{segment}" for segment in _SEGMENTS[3:]),
            "site_share",
        ]
        return [f"peptide_{name}" for name in names]

    def encode(self, sites: Sites) -> np.ndarray:
        (outer_start, start, end, outer_end), counts = digest(sites, self.protease_)
        site = sites.offset
        segments = [
            (start, end),
            (start, site),
            (site, end),
            (outer_start, end),
            (start, outer_end),
        ]
        running = running_total(RETENTION_TENTHS.take(sites.codes))
        retention = [(running[b] - running[a]) / 10 for a, b in segments]
        return np.column_stack(
            [
                counts[:, :20],
                self._mass(counts),
                *(counts @ table for table in _TOTALS.values()),
                *retention,
                retention[0] / (end - start),
                *(b - a for a, b in segments[3:]),
                (site - start) / (end - start),
            ]
        )

    def _mass(self, counts: np.ndarray) -> np.ndarray:
        if self.has_v1_masses_:  # a v1 model was trained on these approximate masses
            return counts @ (SIDE_CHAIN_MASS + 56)
        return counts @ _MICRODALTONS / 1e6 + _WATER
