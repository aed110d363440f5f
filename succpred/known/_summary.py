"""The reports at each lysine, in words."""

import numpy as np
import pandas as pd

from succpred.known._mentions import listed


def summary(found: pd.DataFrame, size: int, modification: str) -> pd.DataFrame:
    """Make the table of `KnownSites.annotate` from the reports found at `size` lysines."""
    is_wanted = found["modification"] == modification
    here, others = (found[found["same_site"] & kind] for kind in (is_wanted, ~is_wanted))
    relatives = found[is_wanted & ~found["same_site"]]
    return pd.DataFrame(
        {
            "reported": np.bincount(here["row"], minlength=size) > 0,
            "reported_in": listed(here["row"], _described(here, in_full=False), size),
            "papers": listed(here["row"], here["pubmed"], size),
            "relatives": listed(relatives["row"], _described(relatives, in_full=True), size),
            "other_modifications": listed(others["row"], others["modification"], size),
        }
    )


def _described(found: pd.DataFrame, in_full: bool) -> pd.Series:
    """Write `Mus musculus`, or in full `Mus musculus P54071 K48 (95%)`."""
    texts = []
    columns = ["species", "protein", "position", "identity", "suspect"]
    for species, protein, position, identity, suspect in found[columns].itertuples(index=False):
        words, notes = [species], ["suspect study"] * suspect
        if in_full:
            words += [protein, "" if position is pd.NA else f"K{position}"]
            notes.insert(0, f"{identity:.0%}")
        words.append(f"({', '.join(notes)})" if notes else "")
        texts.append(" ".join(filter(None, words)))
    return pd.Series(texts, dtype=object)
