"""What a digest makes of each lysine, as columns of the table of predictions."""

from itertools import compress, product

import numpy as np
import pandas as pd

from succpred.sites import Sites, site_peptides

MAX_PEPTIDE = 100  # a longer one is not written, or a protein with no cut would fill each row
_ALTERNATIVES = ["trypsin", "lys-c", "arg-c", "glu-c", "asp-n", "chymotrypsin"]


def peptide_columns(sites: Sites, protease: str) -> pd.DataFrame:
    """Return `observable`, the `peptide` and, for a hidden lysine, the `other_proteases`."""
    own = site_peptides(sites, protease)
    ends = np.where(own.end - own.start > MAX_PEPTIDE, own.start, own.end)
    peptides = [sites.text[a:b] for a, b in zip(own.start.tolist(), ends.tolist(), strict=True)]

    others = [name for name in _ALTERNATIVES if name != protease]
    hidden = ~own.observable
    hidden_sites = sites.take(hidden)
    choice = np.zeros(len(sites), dtype=int)
    for name in others:
        choice[hidden] = 2 * choice[hidden] + site_peptides(hidden_sites, name).observable
    texts = ["; ".join(compress(others, shown)) for shown in product([0, 1], repeat=len(others))]
    return pd.DataFrame(
        {
            "observable": ~hidden,
            "peptide": pd.array(peptides, dtype=str),
            "other_proteases": pd.array(texts, dtype=str).take(choice),
        }
    )
