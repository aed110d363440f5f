"""The tables in a study's report: its sites, and their overlap with published sites."""

import numpy as np
import pandas as pd

from succpred.sites import as_sites, site_peptides
from succpred.study._wording import counted

# These rows of the overlap table are left out when their counts are 0.
_SUSPECT_RELATIVE = "In a relative, only by a suspect study"
_SUSPECT_OTHER = "With another modification, only by a suspect study"
_UNKNOWN = "Unknown: no source covers it"


def with_genes(table: pd.DataFrame, X: pd.DataFrame) -> pd.DataFrame:
    """Insert a `gene` column after `protein`, from X's own column or else from `X.attrs`."""
    if "protein" in table:
        named = dict(X.attrs.get("genes", ()))
        genes = X["gene"] if "gene" in X else X["protein"].astype(object).map(named)
        table.insert(1, "gene", genes.astype(object).fillna("").astype(str))
    return table


def supplement(X: pd.DataFrame, modification: str, protease: str) -> pd.DataFrame:
    """Build a supplementary table of a study's sites. X must contain only the sites."""
    sites = as_sites(X)
    digest = site_peptides(sites, protease)
    peptides = [sites.text[a:b] for a, b in zip(digest.start, digest.end, strict=True)]
    table = with_genes(X.filter(["protein", "position"]), X).assign(
        modification=modification,
        peptide=pd.array(peptides, dtype=str),
        position_in_peptide=sites.offset - digest.start + 1,
        peptide_source="in silico",
        localization_probability=np.nan,
        window=pd.array(sites.peptides(min(15, sites.peptide_flank or 15), "_"), dtype=str),
    )
    if (listed := X.attrs.get("identifications")) and "position" in X:
        columns = ["protein", "position", "peptide", "position_in_peptide", "localization"]
        found = pd.DataFrame(list(listed), columns=columns).set_index(columns[:2])
        found = found.reindex(pd.MultiIndex.from_frame(X[columns[:2]])).set_axis(X.index)
        table["localization_probability"] = found["localization"].astype(float)
        seen = found[found["peptide"].fillna("") != ""]
        table.loc[seen.index, "peptide"] = seen["peptide"].astype(str)
        table.loc[seen.index, "position_in_peptide"] = seen["position_in_peptide"].astype(int)
        table.loc[seen.index, "peptide_source"] = "identified"
    table.attrs = {}
    return table


def overlap(
    reports: pd.DataFrame, reported: pd.Series, positive: np.ndarray, modification: str
) -> pd.DataFrame:
    """Count the sites and the other lysines in each category of published evidence.

    `reports` is the result of `KnownSites.lookup`, and `reported` is that column of
    `KnownSites.annotate`. Each lysine is counted in the first category that applies to it.
    """
    same_modification, same_site = reports["modification"] == modification, reports["same_site"]
    trusted, is_covered = ~reports["suspect"], reported.notna().to_numpy()

    def rows_with(chosen: pd.Series) -> np.ndarray:
        return reported.index.isin(reports.index[chosen])

    kinds = {
        "Published": rows_with(same_modification & same_site & trusted),
        "Published only by a suspect study": rows_with(same_modification & same_site),
        "Published in a relative": rows_with(same_modification & trusted),
        _SUSPECT_RELATIVE: rows_with(same_modification),
        "Published with another modification": rows_with(same_site & trusted),
        _SUSPECT_OTHER: rows_with(same_site),
        "Not in the sources": is_covered,
        _UNKNOWN: ~is_covered,
    }
    kind = np.select(list(kinds.values()), range(len(kinds)))  # the first that applies
    table = pd.DataFrame(index=pd.Index(list(kinds), name=modification))
    for name, chosen in {"sites": positive, "other_lysines": ~positive}.items():
        table[name] = np.bincount(kind[chosen], minlength=len(table))
        table[f"{name}_share"] = table[name] / max(chosen.sum(), 1)
    # If no source covers the study, rows of zeros would wrongly suggest that nothing is published.
    is_usual = ~table.index.isin([_SUSPECT_RELATIVE, _SUSPECT_OTHER, _UNKNOWN])
    return table[(is_usual & is_covered.any()) | table.any(axis=1)]


def overlap_for_display(table: pd.DataFrame) -> pd.DataFrame:
    """Word the rows of the overlap table for readers. Programs rely on the original index."""
    return table.rename(lambda label: label.replace("a relative", "a homologue"))


def describe_sources(
    coverage: pd.DataFrame, species: str, reported: pd.Series, modification: str
) -> str:
    """Describe how many published sites the sources have, and how recent they are."""
    if reported.isna().all():
        scope = "" if coverage.empty else " from this species, or the study's species is unknown"
        return (
            "The sources cannot tell what is published about these sites: they have no reports of "
            f"{modification}{scope}."
        )
    of_species, where = coverage[coverage["species"] == species], ""
    if species and len(of_species):  # other species may have many more sources, and newer ones
        coverage, where = of_species, f" in {species}"
    years = coverage["year"].dropna().sort_values().unique().tolist()
    when = f" The newest source is from {' or '.join(map(str, years))}." if years else ""
    n_reports = counted(coverage["reports"].sum(), "reports")
    return (
        f"The sources contain {n_reports} of {modification}{where}.{when} "
        "A site that is not in them may have been published elsewhere, or more recently."
    )
