"""The labelled sites behind the shipped models."""

import numpy as np
import pandas as pd

import succpred as sp

PROTEOMES = ["Escherichia coli", "Mycobacterium tuberculosis", "Saccharomyces cerevisiae"]


def all_sites() -> tuple[pd.DataFrame, np.ndarray]:
    """Join PLMD and hasan train by sequence. A lysine is modified if either lists it."""
    parts = [sp.datasets.fetch_plmd(), sp.datasets.fetch_hasan("train")]
    both = pd.concat([part.data.astype(object).assign(modified=part.target) for part in parts])
    both["species"] = both["species"].fillna("other")
    X = both.groupby(["sequence", "position"], sort=False, as_index=False).agg(
        {"protein": "first", "species": "first", "modified": "max"}
    )
    # One accession can stand for two versions of a sequence.
    version = X.groupby("protein")["sequence"].transform(lambda s: pd.factorize(s)[0]).astype(int)
    X["protein"] = X["protein"].where(version == 0, X["protein"] + "." + version.astype(str))
    y = X.pop("modified").to_numpy()
    return X.astype({"sequence": "category", "position": int}), y


def without_test_proteins(X: pd.DataFrame, y: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    return sp.drop_homologues(X, y, sp.datasets.fetch_hasan("test").data)


def labelled_proteomes(
    species: list[str], X: pd.DataFrame, y: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray]:
    parts = [sp.label_proteins(sp.datasets.fetch_proteome(name), X, y) for name in species]
    tables, labels = zip(*parts, strict=True)
    return pd.concat(tables, ignore_index=True), np.concatenate(labels)
