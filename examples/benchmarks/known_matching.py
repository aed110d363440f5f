"""Measure the accuracy of `KnownSites.lookup`. Needs MMseqs2.

    python examples/benchmarks/known_matching.py [chance] [orthologues] [same_site]

`chance` counts the false matches in shuffled proteins, and `orthologues` the sites of orthologues
that are missed. `same_site` checks that a protein's own sites are told apart from a homologue's.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import succpred as sp
from succpred.names import accession
from succpred.runtime import available_cores, run_program

HUMAN, MOUSE = "Homo sapiens", "Mus musculus"
TAG = "MGSSHHHHHHSSGLVPRGSH"
rng = np.random.default_rng(0)
known = sp.datasets.fetch_known_sites()
reports = known.reports
proteomes = {
    species: {accession(name): text for name, text in sp.datasets.fetch_proteome(species).items()}
    for species in (HUMAN, MOUSE)
}


def shuffled(sequence: str, stretch: int) -> str:
    """Shuffle the residues within each stretch. Short stretches keep low-complexity regions."""
    letters = np.frombuffer(sequence.encode(), dtype=np.uint8)
    order = np.argsort(np.arange(len(letters)) // stretch + rng.random(len(letters)))
    return letters[order].tobytes().decode()


def chance() -> None:
    for label, stretch in {"whole": 10**6, "in stretches of 20": 20}.items():
        X = sp.lysine_sites({n: shuffled(s, stretch) for n, s in proteomes[HUMAN].items()})
        found = known.lookup(X)
        print(
            f"Human proteins shuffled {label}: {found.index.nunique()} of {len(X):,} lysines "
            f"match, {found[found['same_site']].index.nunique()} as the same site"
        )


def best_alignments(queries: dict[str, str], targets: dict[str, str]) -> pd.DataFrame:
    columns = ["query", "target", "fident", "qcov", "qstart", "tstart", "qaln", "taln"]
    with tempfile.TemporaryDirectory() as folder:
        for file, proteins in {"queries": queries, "targets": targets}.items():
            Path(folder, file).write_text("".join(f">{n}\n{s}\n" for n, s in proteins.items()))
        run_program(
            "mmseqs", "easy-search", "queries", "targets", "hits", "scratch", "-a", "-s", 2,
            "--max-seqs", 10, "--threads", available_cores(), "--format-output", ",".join(columns),
            folder=folder,
        )  # fmt: skip
        hits = pd.read_csv(Path(folder, "hits"), sep="\t", names=columns)
    return hits.drop_duplicates("query").query("qcov >= 0.8 and fident >= 0.5")


def orthologues() -> None:
    """Map each mouse succinylation site to a human lysine, by alignment and by `lookup`."""
    mouse = reports.query("species == @MOUSE and modification == 'succinylation'").dropna()
    mouse = mouse[mouse["sequence"] == mouse.groupby("protein")["sequence"].transform("first")]
    hits = best_alignments(dict(mouse[["protein", "sequence"]].to_numpy()), proteomes[HUMAN])
    pairs = []
    for hit in hits.itertuples():
        ours, theirs = np.array([*hit.qaln]), np.array([*hit.taln])
        here, there = (ours != "-").cumsum() + hit.qstart, (theirs != "-").cumsum() + hit.tstart
        for at in np.flatnonzero((ours == "K") & (theirs == "K")):
            near = slice(max(at - 10, 0), at + 11)
            identity = np.mean(ours[near] == theirs[near])
            pairs.append((hit.query, here[at] - 1, hit.target, there[at] - 1, identity))
    names = ["reported_protein", "reported_position", "protein", "position"]
    aligned = pd.DataFrame(pairs, columns=[*names, "identity"]).merge(
        mouse[["protein", "position"]].set_axis(names[:2], axis=1)
    )
    found = known.lookup(sp.lysine_sites({n: proteomes[HUMAN][n] for n in aligned["protein"]}))
    aligned = aligned.merge(found[names].drop_duplicates(), how="left", indicator=True)
    missed = aligned["_merge"] == "left_only"
    print(f"Missed {missed.sum()} of {len(missed):,} aligned sites. By local identity:")
    print(missed.groupby(pd.cut(aligned["identity"], [0, 0.6, 0.7, 0.8, 1])).agg(["sum", "size"]))


def same_site() -> None:
    """Compare the `same_site` matches with a plain join on accession and window."""
    succinylation = reports.query("modification == 'succinylation'")
    windows = succinylation.drop(columns="sequence").rename(columns={"window": "peptide"})
    collections = {
        "fetch_known_sites": known,
        "whole proteins, no proteomes": sp.KnownSites(succinylation.dropna()),
        "windows only": sp.KnownSites(windows),
    }
    for species, proteome in proteomes.items():
        X = sp.lysine_sites(proteome)
        X["window"] = sp.sites.as_sites(X).peptides(10, "_")
        own = succinylation.loc[succinylation["species"] == species, ["protein", "window"]]
        listed = pd.MultiIndex.from_frame(X[list(own)]).isin(pd.MultiIndex.from_frame(own))
        other_windows = succinylation.loc[succinylation["species"] != species, "window"]
        is_decoy = ~listed & X["window"].isin(other_windows)
        print(
            f"{species}: {listed.sum():,} published sites; {is_decoy.sum():,} other lysines have "
            "the same window as a site of another species"
        )
        X, listed = X[(kept := X["protein"].isin(X["protein"][listed | is_decoy]))], listed[kept]
        # Imitate a tagged construct, by replacing the first 30 residues with a His tag.
        inside = (X["position"] > 30).to_numpy()
        tagged = X[inside].assign(
            sequence=X["sequence"][inside].astype(object).map(lambda text: TAG + text[30:]),
            position=X["position"][inside] - 30 + len(TAG),
        )
        trials = [(name, collection, X, listed) for name, collection in collections.items()]
        for name, collection, sites, truth in [
            *trials,
            ("as constructs", known, tagged, listed[inside]),
        ]:
            found = collection.lookup(sites).query("same_site and modification == 'succinylation'")
            ours = sites.index.isin(found.index[found["species"] == species])
            wrong = found[found.index.isin(sites.index[~ours])].drop_duplicates(
                ["protein", "position"]
            )
            theirs = set(succinylation.loc[succinylation["species"] != species, "sequence"])
            identical = sum(proteome[protein] in theirs for protein in wrong["protein"])
            print(
                f"  {name}: {(truth & ~ours).sum()} missed; {(ours & ~truth).sum()} added from "
                f"another accession; {len(wrong)} from another species, {identical} of them in "
                "identical proteins"
            )


if __name__ == "__main__":
    print(known.description)
    for part in sys.argv[1:] or ["chance", "orthologues", "same_site"]:
        {"chance": chance, "orthologues": orthologues, "same_site": same_site}[part]()
