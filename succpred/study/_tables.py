"""The tables of a report."""

import numpy as np
import pandas as pd

from succpred.sites import as_sites, site_peptides
from succpred.study._wording import counted

# These rows of the overlap are shown only where they count something.
_SUSPECT_RELATIVE = "In a relative, only by a suspect study"
_SUSPECT_OTHER = "With another modification, only by a suspect study"
_UNKNOWN = "Unknown: no source covers it"


def with_genes(table: pd.DataFrame, X: pd.DataFrame) -> pd.DataFrame:
    """Put each row's `gene` after its protein: from X's column, or else from `read_sites`."""
    if "protein" in table:
        named = dict(X.attrs.get("genes", ()))
        genes = X["gene"] if "gene" in X else X["protein"].astype(object).map(named)
        table.insert(1, "gene", genes.astype(object).fillna("").astype(str))
    return table


def supplement(X: pd.DataFrame, modification: str, protease: str) -> pd.DataFrame:
    """Describe a study's sites as a paper's supplement does. X has only their rows."""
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
    """Count the sites and the other lysines by what `lookup` and `annotate` say of them."""
    wanted, here = reports["modification"] == modification, reports["same_site"]
    trusted, is_covered = ~reports["suspect"], reported.notna().to_numpy()

    def having(chosen: pd.Series) -> np.ndarray:
        return reported.index.isin(reports.index[chosen])

    kinds = {
        "Published": having(wanted & here & trusted),
        "Published only by a suspect study": having(wanted & here),
        "Published in a relative": having(wanted & trusted),
        _SUSPECT_RELATIVE: having(wanted),
        "Published with another modification": having(here & trusted),
        _SUSPECT_OTHER: having(here),
        "Not in the sources": is_covered,
        _UNKNOWN: ~is_covered,
    }
    kind = np.select(list(kinds.values()), range(len(kinds)))  # the first that applies
    table = pd.DataFrame(index=pd.Index(list(kinds), name=modification))
    for name, chosen in {"sites": positive, "other_lysines": ~positive}.items():
        table[name] = np.bincount(kind[chosen], minlength=len(table))
        table[f"{name}_share"] = table[name] / max(chosen.sum(), 1)
    # A count of 0 would say that nothing is published, where nothing could have been found.
    is_usual = ~table.index.isin([_SUSPECT_RELATIVE, _SUSPECT_OTHER, _UNKNOWN])
    return table[(is_usual & is_covered.any()) | table.any(axis=1)]


def about_sources(
    coverage: pd.DataFrame, species: str, reported: pd.Series, modification: str
) -> str:
    """Say how far the absence of a report can be trusted."""
    if reported.isna().all():
        whose = "" if coverage.empty else " from this species, or its species is not known"
        return f"The sources cannot tell what is published: they hold no {modification}{whose}."
    own, where = coverage[coverage["species"] == species], ""
    if species and len(own):  # another may have far more sources, and newer ones
        coverage, where = own, f" in {species}"
    years = coverage["year"].dropna().sort_values().unique().tolist()
    when = f" The newest source is of {' or '.join(map(str, years))}." if years else ""
    held = counted(coverage["reports"].sum(), "reports")
    return (
        f"The sources hold {held} of {modification}{where}.{when} "
        "A site that is missing may have been published elsewhere, or since."
    )
