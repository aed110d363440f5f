"""Testing which residues are enriched or depleted at each offset from the modified lysines.

A plain comparison of modified with unmodified lysines mostly finds what makes a peptide detectable,
and what distinguishes abundant proteins. To remove both confounders, lysines are compared only
within strata. The lysines in one stratum have

- a peptide in the same class of length;
- a protein in the same class of prevalence (its fraction of modified lysines);
- the tested offset in the same position relative to the peptide's cleavage site: the last residue
  inside the peptide, the first one outside it, further inside, or further outside.

The counts of all strata are then combined in one exact test.
"""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from succpred.sites._alphabet import AMINO_ACIDS, UNKNOWN
from succpred.sites._digest import OBSERVABLE_LENGTHS, protease_named, site_peptides
from succpred.sites._exact_test import stratified_log_p
from succpred.sites._sites import Sites

_LENGTH_CLASSES = [OBSERVABLE_LENGTHS[0], 13, 21, OBSERVABLE_LENGTHS[1] + 1]
_SITES_PER_CLASS, _MAX_CLASSES = 150, 12
_COLUMNS = ["offset", "residue", "count", "expected", "share", "expected_share", "log10_p"]


def residue_enrichment(
    sites: Sites, positive: np.ndarray, flank: int, protease: str = "trypsin"
) -> pd.DataFrame:
    """Test every residue at every offset. `succpred.find_motifs` gives the method and columns."""
    sites.require_flank(flank)
    if not flank:
        raise ValueError("flank must be 1 or more, because a motif lies beside the lysine.")
    # Isoforms and paralogues repeat the same window. Repeats are not independent, so count one.
    context = np.column_stack([sites.window(min(10, sites.peptide_flank or 10)), positive])
    is_first = np.zeros(len(sites), dtype=bool)
    is_first[np.unique(context, axis=0, return_index=True)[1]] = True

    peptides, codes = site_peptides(sites, protease), sites.window(flank)
    length_class = np.digitize(peptides.end - peptides.start, _LENGTH_CLASSES)
    kind = _protein_classes(sites, positive) * (len(_LENGTH_CLASSES) + 1) + length_class
    log_factorial = gammaln(np.arange(len(sites) + 1) + 1)
    rule, rows = protease_named(protease), []
    for offset in [*range(-flank, 0), *range(1, flank + 1)]:
        used = is_first & (codes[:, flank + offset] != UNKNOWN)
        residues, total = codes[used, flank + offset], max(positive[used].sum(), 1)
        # The last residue before the cleavage site, the first after it, or further on either side.
        cut = peptides.start if offset < 0 else peptides.end
        stratum = 4 * kind + (sites.offset + offset - cut).clip(-2, 1) + 2
        by_cleavage, by_kind = (_counts(s[used], residues, positive[used]) for s in (stratum, kind))
        for code, residue in enumerate(AMINO_ACIDS):
            # A cleavable residue next to the lysine is itself the cleavage site. Strata by cleavage
            # site would compare K only with R there, and could report K as depleted although sites
            # are enriched after both. So these residues are tested without those strata, and only
            # for enrichment, since their depletion is a bias of detection.
            is_cleavable = residue in {-1: rule.after, 1: rule.before}.get(offset, "")
            among_all, among_sites = by_kind if is_cleavable else by_cleavage
            n_all, n_sites = among_all.sum(axis=1), among_sites.sum(axis=1)
            having, count = among_all[:, code], among_sites[:, code].sum()
            expected = having @ (n_sites / n_all)
            log_p = stratified_log_p(count, having, n_sites, n_all, log_factorial)
            log10_p = 0.0 if is_cleavable and count < expected else log_p / np.log(10)
            rows.append(
                (offset, residue, count, expected, count / total, expected / total, log10_p)
            )
    table = pd.DataFrame(rows, columns=_COLUMNS)
    table.insert(6, "log2_ratio", np.log2((table["count"] + 0.5) / (table["expected"] + 0.5)))
    p_values = 10 ** table["log10_p"].to_numpy()
    table.insert(7, "p_value", p_values)
    table.insert(8, "adjusted_p", _holm(p_values))
    return table


def _counts(stratum: np.ndarray, residues: np.ndarray, positive: np.ndarray) -> list[np.ndarray]:
    """Count each residue among all lysines and among sites, in each stratum that has a site."""
    cell, size = stratum * UNKNOWN + residues, (stratum.max(initial=0) + 1) * UNKNOWN
    counts = [np.bincount(c, minlength=size).reshape(-1, UNKNOWN) for c in (cell, cell[positive])]
    return [table[counts[1].any(axis=1)] for table in counts]


def _protein_classes(sites: Sites, positive: np.ndarray) -> np.ndarray:
    """Bin proteins by their prevalence of sites, since abundant proteins differ in composition."""
    if sites.peptide_flank is not None:
        return np.zeros(len(sites), dtype=int)
    share = pd.Series(positive).groupby(sites.owner).transform("mean").to_numpy()
    n_classes = np.clip(positive.sum() // _SITES_PER_CLASS, 1, _MAX_CLASSES)
    edges = np.quantile(share[positive], np.arange(n_classes) / n_classes)
    return np.digitize(share, edges)


def _holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)[np.argsort(order)]
