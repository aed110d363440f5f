"""Who says that a site is modified.

A mention is one source's word that one paper (or none that it names) found a modification at a
site. All the mentions of a site and a modification make one report.
"""

import numpy as np
import pandas as pd

from succpred.sites import MIN_SITES_TO_JUDGE, Sites, skipping_test

LABELS = ["modification", "protein", "species", "pubmed", "source"]
REPORT = ["site", "modification"]


def mentions_of(table: pd.DataFrame, windows: np.ndarray) -> pd.DataFrame:
    """Give each paper of a row a row of its own. `windows` holds the text of each `site`."""
    mentions = table[["site", *LABELS]].assign(pubmed=table["pubmed"].str.split(" "))
    mentions = mentions.explode("pubmed").drop_duplicates([*REPORT, "pubmed", "source"])
    mentions = mentions.astype(dict.fromkeys(LABELS, str)).astype(dict.fromkeys(LABELS, "category"))
    suspect, site = np.zeros(len(mentions), dtype=bool), mentions["site"].to_numpy()
    by_study = mentions.groupby([studies(mentions), "species", "modification"], observed=True)
    for rows in by_study.indices.values():
        if len(rows) >= MIN_SITES_TO_JUDGE:
            sites = Sites.from_peptides("".join(windows[site[rows]]), len(windows[0]) // 2)
            suspect[rows] = skipping_test(sites).suspect
    return mentions.assign(suspect=suspect).reset_index(drop=True)


def studies(mentions: pd.DataFrame) -> np.ndarray:
    """Number each mention's study: its paper, or else its source."""
    paper, source = (mentions[name].cat.codes.to_numpy(int) for name in ("pubmed", "source"))
    return np.where(mentions["pubmed"] == "", -1 - source, paper)


def in_whole_report(mentions: pd.DataFrame, values: np.ndarray | pd.Series) -> np.ndarray:
    """Tell, for each mention, whether `values` holds for all the mentions of its report."""
    report = mentions.groupby(REPORT, observed=True).ngroup().to_numpy()
    return np.bincount(report, ~np.asarray(values))[report] == 0


def with_copies(mentions: pd.DataFrame, chosen: np.ndarray) -> np.ndarray:
    """Add to some mentions those that name no paper, and may be another database's copy of them."""
    no_paper = (mentions["pubmed"] == "").to_numpy()
    no_other_paper = in_whole_report(mentions, chosen | no_paper)
    return chosen | (no_other_paper & ~in_whole_report(mentions, ~chosen | no_paper))


def merged(mentions: pd.DataFrame) -> pd.DataFrame:
    """Make a row for each report."""
    report = mentions.groupby(REPORT, observed=True).ngroup().to_numpy()
    first = np.unique(report, return_index=True)[1]
    reports = mentions.assign(suspect=in_whole_report(mentions, mentions["suspect"])).iloc[first]
    reports = reports.astype(dict.fromkeys(LABELS, str)).reset_index(drop=True)
    for column in ("pubmed", "source"):
        reports[column] = listed(report, mentions[column], len(first))
    return reports


def listed(rows: np.ndarray | pd.Series, texts: pd.Series, size: int) -> pd.Series:
    """Join the distinct texts of each of `size` rows with semicolons, in their order."""
    items: dict[int, dict[str, None]] = {}
    for row, text in zip(rows.tolist(), texts.tolist(), strict=True):
        if text:
            items.setdefault(row, {}).update(dict.fromkeys(text.split("; ")))
    joined = np.full(size, "", dtype=object)
    joined[list(items)] = ["; ".join(distinct) for distinct in items.values()]
    return pd.Series(joined, dtype=str)
