"""Write succpred/study/published.tsv, with which `check_study` compares a new study.

The file has the result of the missed-cleavage test for each large succinylome in dbPTM.
"""

from importlib.resources import files

import pandas as pd

import succpred as sp
from succpred.names import species_name
from succpred.sites import as_sites, missed_cleavage_test

MIN_SITES = 300


def published_studies() -> pd.DataFrame:
    path = sp.datasets.fetch_file("known/dbptm/Succinylation.txt.gz")
    names = ["entry", "accession", "position", "type", "pubmed", "window"]
    rows = pd.read_csv(path, sep="\t", names=names, dtype=str)
    rows = rows[rows["window"].str.fullmatch(".{10}K.{10}", na=False)]
    rows["species"] = rows["entry"].str.rpartition("_")[2].map(species_name)
    rows = rows.assign(pubmed=rows["pubmed"].str.split(";")).explode("pubmed")
    tables = []
    for (pubmed, species), windows in rows.groupby(["pubmed", "species"])["window"]:
        if len(windows) > MIN_SITES:
            verdict, n_sites, table = missed_cleavage_test(as_sites(windows))
            table = table[["share", "low", "high"]].round(3).rename_axis("context").reset_index()
            study = {"pubmed": int(pubmed), "species": species, "n_sites": n_sites}
            tables.append(pd.DataFrame({**study, "verdict": verdict, **table}))
    return pd.concat(tables, ignore_index=True)


if __name__ == "__main__":
    path = files("succpred.study") / "published.tsv"
    published_studies().to_csv(path, sep="\t", index=False, lineterminator="\n")
