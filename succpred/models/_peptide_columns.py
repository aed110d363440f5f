"""The columns of `predict_sites` that describe each lysine's peptide after digestion."""

from itertools import compress, product

import numpy as np
import pandas as pd

from succpred.sites import Sites, site_peptides

# Longer peptides are left blank. Otherwise a protein with no cleavage site would be repeated whole
# in each of its rows.
MAX_PEPTIDE = 100
_ALTERNATIVES = ["trypsin", "lys-c", "arg-c", "glu-c", "asp-n", "chymotrypsin"]


def peptide_columns(sites: Sites, protease: str) -> pd.DataFrame:
    """Return the columns `observable`, `peptide` and `other_proteases`.

    The last one lists, for a lysine that is not observable, the proteases that would make it so.
    """
    digest = site_peptides(sites, protease)
    ends = np.where(digest.end - digest.start > MAX_PEPTIDE, digest.start, digest.end)
    peptides = [sites.text[a:b] for a, b in zip(digest.start.tolist(), ends.tolist(), strict=True)]

    others = [name for name in _ALTERNATIVES if name != protease]
    unobservable = ~digest.observable
    unobservable_sites = sites.take(unobservable)
    # Each bit of `choice` says whether one of the other proteases gives an observable peptide.
    choice = np.zeros(len(sites), dtype=int)
    for name in others:
        choice[unobservable] = (
            2 * choice[unobservable] + site_peptides(unobservable_sites, name).observable
        )
    texts = [
        "; ".join(compress(others, detects)) for detects in product([0, 1], repeat=len(others))
    ]
    return pd.DataFrame(
        {
            "observable": ~unobservable,
            "peptide": pd.array(peptides, dtype=str),
            "other_proteases": pd.array(texts, dtype=str).take(choice),
        }
    )
