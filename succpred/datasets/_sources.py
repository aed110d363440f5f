"""Parsers for the public lists of sites. Each returns a table that `KnownSites` accepts."""

from collections.abc import Iterator, Mapping
from zipfile import ZipFile

import numpy as np
import pandas as pd

from succpred.datasets._download import fetch_file
from succpred.names import species_name
from succpred.sequences import fasta_records, text_lines
from succpred.sites import Sites

DBPTM = "Succinylation Malonylation Glutarylation Crotonylation Sumoylation Methylation"
PLANTPTM = "2-Hydroxyisobutyrylation Acetylation Crotonylation Malonylation Ubiquitination"
HUMAN, MOUSE, SMUT = "Homo sapiens", "Mus musculus", "Ustilaginoidea virens"
MSTL = {
    "Corynebacterium glutamicum": "CG",
    "Escherichia coli": "EC",
    "Mycobacterium tuberculosis": "MT",
    "Salmonella typhimurium": "ST",
}
# PubMed ids of papers on acetylation or ubiquitination (two have a digit missing) that dbPTM cites
# for other modifications. PLMD has none of the 143 succinylation and glutarylation sites that cite
# only these papers, but over 99% of the other succinylation sites and 94% of the other
# glutarylation sites.
OFF_TOPIC = {
    "265581", "2189047", "2190698", "10911985", "15509584", "15525528", "16196087", "16307923",
    "16713563", "17370265", "19608861", "19836360", "20972266", "21139048", "21890473", "21906983",
    "22053931", "22790023",
}  # fmt: skip


def pinned_records(name: str) -> Iterator[tuple[str, str]]:
    """Yield the whole title and the sequence of each record of a pinned file."""
    return fasta_records(text_lines(fetch_file(name)))


def all_sources(proteomes: Mapping[str, Mapping[str, str]]) -> Iterator[pd.DataFrame]:
    """Yield each list, with its source and year.

    `proteomes` maps each species to its sequences by accession.
    """
    for name in DBPTM.split():
        # dbPTM's newest paper on succinylation, PubMed 29211711, is from 2017.
        yield dbptm(name).assign(source="dbPTM", year=2017 if name == "Succinylation" else 2019)
    yield (sites := plmd()).assign(modification="succinylation", source="PLMD", year=2017)
    # PLMD adds some unreviewed human proteins, and older versions that some lists refer to.
    older = dict(sites.loc[sites["species"] == HUMAN, ["protein", "sequence"]].to_numpy())
    human = dict(proteomes[HUMAN])
    yield deepacet(human | older).assign(source="DeepAcet", year=2019)
    yield hansen(older | human).assign(source="Hansen 2021", year=2021)
    for species in (HUMAN, MOUSE):  # the year is that of the pinned commit
        yield bilstm_kcr(species, proteomes[species]).assign(source="BiLSTM-Kcr", year=2022)
    for name in PLANTPTM.split():
        yield plantptm(name).assign(source="PlantPTM", year=2025)
    for species in MSTL:
        yield mstl_kace(species, proteomes[species]).assign(source="MSTL-Kace", year=2023)
    yield auto_kla(human).assign(source="Auto-Kla", year=2022)
    yield cplm4().assign(source="CPLM 4.0", year=2022)
    yield slam(proteomes).assign(source="SLAM", year=2024)


def dbptm(modification: str) -> pd.DataFrame:
    """Read a dbPTM list, without its sites on other residues or with no relevant paper."""
    names = ["entry", "protein", "position", "modification", "pubmed", "peptide"]
    path = fetch_file(f"known/dbptm/{modification}.txt.gz")
    table = pd.read_csv(path, sep="\t", names=names, dtype={"pubmed": str})
    table = table[table["peptide"].str.fullmatch(".{10}K.{10}")]
    species = table["entry"].str.split("_").str[-1].map(species_name)
    papers = table["pubmed"].str.findall(r"\d+").map(lambda ids: sorted(set(ids) - OFF_TOPIC))
    table = table.assign(species=species, pubmed=papers.str.join(";"))
    table = table[table["pubmed"] != ""].drop(columns="entry")
    if modification == "Methylation":
        # Many human sites have a serial number in place of a paper. It can look like a PubMed id.
        once = table["pubmed"].map(papers.explode().value_counts()) == 1
        table.loc[once & (table["species"] == HUMAN), "pubmed"] = ""
    return table


def plmd() -> pd.DataFrame:
    """Join PLMD's succinylation sites to their sequences.

    The sequences have no accessions. They are in the same order as the proteins in the list of
    sites, but a sequence that duplicates an earlier one is omitted. So the two lists are walked in
    step. The next sequence belongs to a protein if it has K at all that protein's sites, and agrees
    with dbPTM's windows around them.
    """
    site = ["protein", "position"]
    sites = pd.read_csv(fetch_file("plmd/Succinylation_position.txt"), sep=" ", names=site)
    listed = sites.merge(dbptm("Succinylation").drop_duplicates(site), how="left")
    windows: dict[str, list[tuple[str, int]]] = {}
    for name, position, window in listed.fillna({"peptide": "K"})[[*site, "peptide"]].to_numpy():
        start = position - 1 - len(window[: len(window) // 2].lstrip("-"))
        windows.setdefault(name, []).append((window.strip("-"), start))
    species = dict(listed[["protein", "species"]].dropna().to_numpy())

    def fits(sequence: str, name: str) -> bool:
        return all(sequence.startswith(*window) for window in windows[name])

    records = list(pinned_records("known/plmd/nonDupSeq.fasta.gz"))
    proteins, used = [], 0
    for name in windows:
        if used < len(records) and fits(records[used][1], name):
            title, sequence = records[used]
            proteins.append((name, species_name(title.split("\t")[1]), sequence))
            used += 1
        elif name in species:  # a duplicate, which only dbPTM's windows can identify
            repeated = [sequence for _, sequence in records[:used] if fits(sequence, name)]
            proteins += [(name, species[name], sequence) for sequence in repeated[-1:]]
    table = pd.DataFrame(proteins, columns=["protein", "species", "sequence"], dtype=object)
    return sites.merge(table)


def plantptm(modification: str) -> pd.DataFrame:
    """Read one of PlantPTM's files, which do not name the species."""
    rows = [
        (title.split("|")[0], int(position), sequence)
        for title, sequence in pinned_records(f"known/plantptm/{modification}.fasta.gz")
        for position in title.split("|")[1].split(",")
    ]
    table = pd.DataFrame(rows, columns=["protein", "position", "sequence"], dtype=object)
    return _on_lysines(table).assign(modification=modification)


def deepacet(human: Mapping[str, str]) -> pd.DataFrame:
    """Place DeepAcet's acetylation sites on human proteins, given by accession."""
    file = fetch_file("known/deepacet/Acetylation_Homo.xlsx")
    table = pd.read_excel(file, names=["protein", "position"])
    return _on_human(table, human).assign(modification="acetylation")


def hansen(human: Mapping[str, str]) -> pd.DataFrame:
    """Place the ubiquitination sites of Hansen et al. on human proteins, given by accession."""
    parts = ("only_treated", "only_untreated", "shared")
    table = pd.concat(
        pd.read_csv(fetch_file(f"known/hansen2021/ubi_lib_{p}.csv.gz")) for p in parts
    )
    table = table.rename(columns={"protein_id": "protein"})[["protein", "position"]]
    return _on_human(table, human).assign(modification="ubiquitination")


def bilstm_kcr(species: str, proteins: Mapping[str, str]) -> pd.DataFrame:
    """Read a species' crotonylated 31-mers, and locate those that are unique in its proteome."""
    word = {HUMAN: "human", MOUSE: "mouse"}[species]
    with ZipFile(fetch_file("known/crotonyl/MS-benchmark_human_mouse.zip")) as folder:
        text = folder.read(f"MS-benchmark_human_mouse/{word}/MS-benchmark_{word}_positive.txt")
    table = _located(text.decode().split(), proteins)
    return table.assign(modification="crotonylation", species=species)


def mstl_kace(species: str, proteins: Mapping[str, str]) -> pd.DataFrame:
    """Place a bacterium's acetylated 21-mers on its proteins."""
    peptides = [
        peptide.replace("O", "X")
        for part in ("", "-Ind")
        for title, peptide in pinned_records(f"bacteria/acetylation/{MSTL[species]}{part}.fasta.gz")
        if title.startswith("Positive")
    ]
    table = _located(peptides, proteins)
    return table.assign(modification="acetylation", species=species)


def auto_kla(human: Mapping[str, str]) -> pd.DataFrame:
    """Place the lactylation benchmark's positive 51-mers on human proteins."""
    files = [f"benchmarks/lactylation_{part}.fasta.gz" for part in ("train", "test")]
    peptides = [text for file in files for label, text in pinned_records(file) if label == "1"]
    table = _located(peptides, human)
    return table.assign(modification="lactylation", species=HUMAN)


def cplm4() -> pd.DataFrame:
    """Read CPLM 4.0's β-hydroxybutyrylation sites."""
    names = ["protein", "position", "modification", "species", "sequence", "pubmed"]
    path = fetch_file("known/cplm4/beta-Hydroxybutyrylation.txt.gz")
    table = pd.read_csv(path, sep="\t", names=names, usecols=[1, 2, 3, 5, 6, 8], dtype=str)
    return table.astype({"position": int})


def slam(proteomes: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """Read SLAM's β-hydroxybutyrylation sites, inferring their species from the accessions."""
    species = {name: organism for organism in (HUMAN, MOUSE) for name in proteomes[organism]}
    rows = []
    for title, text in pinned_records("benchmarks/kbhb_ratio_1.fa.gz"):
        name, label, _, position, length = title.split("|")
        organism = SMUT if name.startswith("A0A063") else species.get(name.split("-")[0])
        if organism and label == "1":
            # Near a terminus, SLAM pads with residues from the other side. Replace those by X.
            before, after = min(int(position) - 1, 25), min(int(length) - int(position), 25)
            peptide = "X" * (25 - before) + text[25 - before : 26 + after] + "X" * (25 - after)
            rows.append((name, int(position), organism, peptide))
    table = pd.DataFrame(rows, columns=["protein", "position", "species", "peptide"])
    return table.assign(modification="beta-hydroxybutyrylation")


def _located(peptides: list[str], proteins: Mapping[str, str]) -> pd.DataFrame:
    """Add the protein and position of each peptide that matches exactly one lysine."""
    sites = Sites.every_lysine(list(proteins.values()))
    windows = pd.Series(sites.peptides(len(peptides[0]) // 2, "X"), dtype=object)
    names = np.array(list(proteins), dtype=object)[sites.owner]
    places = pd.DataFrame({"peptide": windows, "protein": names, "position": sites.before + 1})
    places = places[windows.isin(peptides)].drop_duplicates("peptide", keep=False)
    return pd.DataFrame({"peptide": peptides}, dtype=object).merge(places, how="left")


def _on_human(table: pd.DataFrame, human: Mapping[str, str]) -> pd.DataFrame:
    sequence = pd.Series([human.get(name, "") for name in table["protein"]], dtype=object)
    return _on_lysines(table.reset_index(drop=True).assign(sequence=sequence, species=HUMAN))


def _on_lysines(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the sites that are on a lysine.

    If half or more of a protein's sites are not, its sequence has changed, and all are dropped.
    """
    table = table.astype({"position": int})
    pairs = zip(table["sequence"], table["position"], strict=True)
    fits = pd.Series([sequence[at - 1 : at] == "K" for sequence, at in pairs], table.index)
    return table[fits & (fits.groupby(table["protein"]).transform("mean") > 0.5)]
