"""How large the whole protein is, and what it is made of."""

import numpy as np

from succpred.encoders._base import SiteEncoder
from succpred.encoders._counting import running_total, stretch_counts
from succpred.encoders._scales import CHARGE, HYDROPATHY_TENTHS, one_of
from succpred.sites import AMINO_ACIDS, LYSINE, Sites

_MEANS = {
    "hydropathy": HYDROPATHY_TENTHS,
    "charge": CHARGE,
    "acids": one_of("DE"),
    "bases": one_of("KR"),
    "aromatics": one_of("FWY"),
    "aliphatics": one_of("ILV"),
}
_AT_START = {name: _MEANS[name] for name in ("hydropathy", "charge", "acids")} | {"R": one_of("R")}
_START = 30  # residues, where signal and transit peptides lie
_MEMBRANE_SPAN = 19
_MEMBRANE_TENTHS = 16  # Kyte and Doolittle's mean hydropathy for a membrane helix


class ProteinComposition(SiteEncoder):
    """Describe the whole protein, the same for each of its sites: 34 features.

    They are its residue frequencies; its mean hydropathy (in tenths), charge and shares of acids,
    bases, aromatics and aliphatics; the summed hydropathy, charge, acids and R of its first 30
    residues; the highest mean hydropathy of any 19 residues, and how many such stretches exceed
    1.6; and its length and lysine count. Fitted on peptides, this encoder gives no columns.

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
        counts, at_start = np.split(stretch_counts(sites.codes, np.tile(starts, 2), stops), 2)

        # A stretch is cut short at the C terminus, but still counts as 19 residues.
        running = running_total(HYDROPATHY_TENTHS.take(sites.codes))
        through = np.pad(running, (0, _MEMBRANE_SPAN - 1))[_MEMBRANE_SPAN:]
        last = np.maximum(ends - np.arange(1, _MEMBRANE_SPAN + 1)[:, None], starts)
        through[last] = running[ends]
        stretches = through - running[:-1]
        in_membrane = stretches > _MEMBRANE_TENTHS * _MEMBRANE_SPAN
        by_protein = [
            counts[:, :20] / length[:, None],
            *(counts @ table / length for table in _MEANS.values()),
            *(at_start @ table for table in _AT_START.values()),
            np.maximum.reduceat(stretches, starts) / (10 * _MEMBRANE_SPAN),
            np.add.reduceat(in_membrane, starts, dtype=np.intp),
            length,
            counts[:, LYSINE],
        ]
        return np.column_stack(by_protein).astype(np.float32).take(sites.owner, axis=0)


class ProteinSize(SiteEncoder):
    """The protein's length and lysine count, and the site's place in it: 5 features.

    These predict because every protein in a benchmark has a site, not through chemistry. A peptide
    has no protein length, so fitted on peptides this encoder gives no columns.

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
        places = np.flatnonzero(sites.codes == LYSINE)
        lysines = (places.searchsorted(sites.ends) - places.searchsorted(sites.starts))[sites.owner]
        position = sites.before + 1
        length = position + sites.after
        return np.column_stack([length, lysines, position, sites.after, position / length])
