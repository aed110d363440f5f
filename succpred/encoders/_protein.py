"""Encoders of the whole protein's size and composition."""

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import running_total, segment_counts
from succpred.encoders._scales import CHARGE, HYDROPATHY_TENTHS, indicator
from succpred.sites import AMINO_ACIDS, LYSINE, Sites

_MEANS = {
    "hydropathy": HYDROPATHY_TENTHS,
    "charge": CHARGE,
    "acids": indicator("DE"),
    "bases": indicator("KR"),
    "aromatics": indicator("FWY"),
    "aliphatics": indicator("ILV"),
}
_AT_START = {name: _MEANS[name] for name in ("hydropathy", "charge", "acids")} | {
    "R": indicator("R")
}
_START = 30  # residues, where signal and transit peptides lie
_MEMBRANE_SPAN = 19
_MEMBRANE_TENTHS = 16  # Kyte and Doolittle's mean hydropathy for a membrane helix


class ProteinComposition(SiteEncoder):
    """Describe the whole protein with 34 features, which are the same for all of its sites.

    The features are:

    - its residue frequencies, its mean Kyte-Doolittle hydropathy (multiplied by 10), its mean
      charge, and its fractions of acidic, basic, aromatic and aliphatic residues;
    - the total hydropathy, net charge, and counts of acidic residues and R in its first 30
      residues, where signal and transit peptides lie;
    - the highest mean hydropathy of any 19-residue segment, and the number of such segments above
      1.6, which suggests a membrane helix;
    - its length and number of lysines.

    If it is fitted on peptides, this encoder returns no columns.

    Read more in the [user guide](../encoders.md#the-peptide-and-the-protein).

    References
    ----------
    Kyte and Doolittle 1982, J. Mol. Biol. 157:105.

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> ProteinComposition().fit_transform(lysine_sites({"A": "MKAA"}))[0, 0].item()
    0.5
    """

    describes_protein = True

    def feature_names(self) -> list[str]:
        names = [*AMINO_ACIDS, *_MEANS, *(f"start_{name}" for name in _AT_START)]
        names += ["peak_hydropathy", "membrane_stretches", "residues", "count_K"]
        return [f"protein_{name}" for name in names] if self.peptide_flank_ is None else []

    def encode(self, sites: Sites) -> np.ndarray:
        starts, ends = sites.starts, sites.ends
        length = ends - starts
        stops = np.append(ends, np.minimum(starts + _START, ends))
        counts, at_start = np.split(segment_counts(sites.codes, np.tile(starts, 2), stops), 2)

        # A segment that runs past the C terminus is truncated, but its sum is still divided by 19.
        running = running_total(HYDROPATHY_TENTHS.take(sites.codes))
        through = np.pad(running, (0, _MEMBRANE_SPAN - 1))[_MEMBRANE_SPAN:]
        last = np.maximum(ends - np.arange(1, _MEMBRANE_SPAN + 1)[:, None], starts)
        through[last] = running[ends]
        segments = through - running[:-1]
        in_membrane = segments > _MEMBRANE_TENTHS * _MEMBRANE_SPAN
        by_protein = [
            counts[:, :20] / length[:, None],
            *(counts @ table / length for table in _MEANS.values()),
            *(at_start @ table for table in _AT_START.values()),
            np.maximum.reduceat(segments, starts) / (10 * _MEMBRANE_SPAN),
            np.add.reduceat(in_membrane, starts, dtype=np.intp),
            length,
            counts[:, LYSINE],
        ]
        return np.column_stack(by_protein).astype(np.float32).take(sites.owner, axis=0)


class ProteinSize(SiteEncoder):
    """The protein's length and number of lysines, and the site's position in it: 5 features.

    The position is given from the N terminus, from the C terminus, and as a fraction of the length.
    These features are predictive because of how benchmarks are built, and not because of chemistry:
    every protein in a benchmark has at least one site, so each lysine of a short protein is more
    likely to be one. If it is fitted on peptides, this encoder returns no columns.

    Read more in the [user guide](../encoders.md#the-peptide-and-the-protein).

    Examples
    --------
    >>> from succpred import lysine_sites
    >>> ProteinSize().fit_transform(lysine_sites({"A": "MKVLAKEE"}))[0].tolist()
    [8.0, 2.0, 2.0, 6.0, 0.25]
    """

    def feature_names(self) -> list[str]:
        names = ["protein_length", "protein_lysines", "site_position", "site_to_end", "site_share"]
        return names if self.peptide_flank_ is None else []

    def encode(self, sites: Sites) -> np.ndarray:
        positions = np.flatnonzero(sites.codes == LYSINE)
        lysines = (positions.searchsorted(sites.ends) - positions.searchsorted(sites.starts))[
            sites.owner
        ]
        position = sites.before + 1
        length = position + sites.after
        return np.column_stack([length, lysines, position, sites.after, position / length])
