"""Readers of files that list modified sites. No estimator depends on this package.

Every file goes through the same steps:

1. `_table` splits it into rows and cells, and a module of `formats` turns each row into reports,
   with the help of `_cells` and `_notation`.
2. `_placing` finds each report's protein and position, and checks it against the sequence.
3. `_filter` leaves out other modifications, invalid reports and poorly localised ones.
4. `_labels` builds X and y from the remaining reports, and omits the ambiguous lysines.

`_read_sites` runs these steps. The modules share a few terms:

- A *report* is what one row says about one lysine.
- A *mark* is a modification that is written on a lysine of a peptide.
- A *role* is the meaning of a column, such as "protein" or "position": a key of `columns=`.
- A *reason* says why a valid report is left out, for example as a decoy. It is a key of
  `X.attrs["left_out"]`.
- A *fault* says why a report is invalid. It raises an error, unless `on_mismatch="drop"`.
"""

from succpred.io._abundance import read_abundance
from succpred.io._protein_table import label_proteins
from succpred.io._read_sites import passing_reports, read_site_reports, read_sites
from succpred.sequences import read_proteins
from succpred.stored import publish

__all__ = [
    "label_proteins",
    "passing_reports",
    "read_abundance",
    "read_proteins",
    "read_site_reports",
    "read_sites",
]

publish(__name__)
