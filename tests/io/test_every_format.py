"""Random sites, written as each program writes them, and the rules that hold for all of them."""

import io
import warnings
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from helpers import random_protein
from hypothesis import given, settings
from hypothesis import strategies as st

import succpred as sp


class Mod(NamedTuple):
    title: str
    unimod: int
    mass: float
    short: str


SUCCINYL = Mod("Succinyl", 64, 100.016, "su")
ACETYL = Mod("Acetyl", 1, 42.0106, "ac")
UNKNOWN = Mod("Oddyl", 9999, 77.7012, "od")
# Masses that add up to succinyl, with a TMT tag and with a heavy lysine.
LABELLED = [SUCCINYL._replace(mass=100.016 + label) for label in (229.1629, -304.2071, 8.0142)]
ODD = str.maketrans("ADEGS", "WWWWW")


class Site(NamedTuple):
    accession: str
    sequence: str
    at: int
    p: float
    start: int  # of its peptide, from 0
    end: int
    mod: Mod = SUCCINYL

    @property
    def name(self):
        return f"sp|{self.accession}|N{self.accession}_TEST"

    @property
    def place(self):
        return self.at - self.start

    def peptide(self, lysine="K"):
        return self.sequence[self.start : self.at - 1] + lysine + self.sequence[self.at : self.end]

    def window(self, flank, padding="_"):
        return (padding * flank + self.sequence + padding * flank)[
            self.at - 1 : self.at + 2 * flank
        ]


# Each layout's columns for one site. Those that use `p` can hold an uncertain site, and those
# that use `mod` another modification.
TABLES = {
    "plain": lambda s: {"Accession": s.accession, "Site": f"K{s.at}"},
    "site ids": lambda s: {"Site ID": f"{s.accession}_K{s.at}", "Ratio": 2.5},
    "bare site ids": lambda s: {"Protein": f"{s.accession}_{s.at}", "Ratio": 2.5},
    "site ids with masses": lambda s: {"name": f"{s.accession}_{s.at}.K{s.mod.mass:+.3f}"},
    "windows": lambda s: {"Protein": s.accession, "Sequence window": s.window(15)},
    "percent": lambda s: {
        "Protein accession": s.accession, "Position": s.at, "Amino acid": "K",
        "Localisation probability (%)": 100 * s.p, "Modified sequence": s.peptide(f"K({s.p})"),
    },
    "maxquant sites": lambda s: {
        "Proteins": f"X1;{s.name}", "Positions within proteins": f"1;{s.at}",
        "Leading proteins": s.name, "Localization prob": s.p, "Sequence window": s.window(15),
        f"{s.mod.title} (K) Probabilities": s.peptide(f"K({s.p})"), "Reverse": "",
    },
    "perseus": lambda s: {
        "C: Reverse": "", "N: Localization prob": s.p, "T: Proteins": s.name,
        "T: Positions within proteins": s.at, "T: Sequence window": s.window(15),
    },
    "maxquant evidence": lambda s: {
        "Sequence": s.peptide(), "Modifications": f"Acetyl (Protein N-term),{s.mod.title} (K)",
        "Modified sequence": f"_(ac){s.peptide(f'K({s.mod.short})')}_",
        "Oxidation (M) Probabilities": "", "Oxidation (M)": s.at % 2, "Proteins": s.name,
        f"{s.mod.title} (K) Probabilities": s.peptide(f"K({s.p})"),
        "Leading proteins": s.name, "Type": "MULTI-MSMS", "Raw file": "run",
    },
    "fragpipe sites": lambda s: {
        "Index": f"{s.accession}_K{s.at}", "Protein": s.name, "Protein ID": s.accession,
        "Peptide": s.peptide("k"), "Best Localization Probability": s.p,
        "a Localization Probability": 0.1,
    },
    "fragpipe multi-sites": lambda s: {
        "Index": f"{s.accession}_{s.start}_{s.end}_1_1_K{s.at}", "ProteinID": s.accession,
        "Peptide": s.peptide("k"), "MaxPepProb": 0.5,
        "SequenceWindow": s.window(7).replace("L", "I"),
    },
    "fragpipe psms": lambda s: {
        "Peptide": s.peptide(), "Modified Peptide": f"n[230]{s.peptide('K[228]')}",
        "PeptideProphet Probability": 0.6, "Is Unique": s.at % 2 == 0, "Class": s.at % 2,
        "Assigned Modifications": f"{s.place}K({s.mod.mass:.4f}), N-term(229.1629)",
        f"K:{s.mod.mass:.4f}": s.peptide(f"K({s.p:.4f})"), "K:100.0160 Best Localization": 0.1,
        "Protein": s.name, "Protein ID": s.accession, "Mapped Proteins": "",
    },
    "fragpipe ions": lambda s: {
        "Peptide Sequence": s.peptide(), "Assigned Modifications": f"{s.place}K({s.mod.mass:.4f})",
        "Protein": s.name, "Probability": 0.6, "a Localization": "",
        "b Localization": f"M:15.9949@M(1);K:{s.mod.mass:.4f}@{s.peptide(f'K({s.p})')};",
    },
    "fragpipe dia": lambda s: {
        "Protein.Group": s.accession, "Modified.Sequence": s.peptide(f"K(UniMod:{s.mod.unimod})"),
        "Q.Value": 0.001, f"K:{s.mod.mass:.4f}": s.peptide(f"K({s.p})") * (s.mod != UNKNOWN),
    },
    "diann sites": lambda s: {
        "Run": "a", "Protein": s.accession, "Protein.Index.In.Group": 0, "Residue": "K",
        "Site": s.at, "Modification": f"UniMod:{s.mod.unimod}", "Occupied": int(s.p > 0.5),
        "Probability": s.p,
    },
    "diann 1": lambda s: {
        "Protein.Group": s.accession, "Protein.Ids": s.accession, "Proteotypic": s.at % 2,
        "Modified.Sequence": f"(UniMod:1){s.peptide(f'K(UniMod:{s.mod.unimod})')}",
        "PTM.Site.Confidence": s.p, "Global.Q.Value": 0.001,
    },
    "diann 2": lambda s: {
        "Protein.Group": s.accession, "Modified.Sequence": s.peptide(f"K(UniMod:{s.mod.unimod})"),
        "Decoy": 0, "PTM.Site.Confidence": 0.1,
        "Site.Occupancy.Probabilities": s.peptide(f"K(UniMod:{s.mod.unimod}){{{s.p:.6f}}}") + "2",
    },
    "spectronaut sites": lambda s: {
        "PTM.ProteinId": s.accession, "PTM.ModificationTitle": f"{s.mod.title} (K)",
        "PTM.SiteAA": "K", "PTM.SiteLocation": s.at, "PTM.SiteProbability": s.p,
        "PTM.FlankingRegion": s.window(7), "PTM.Group": f"_{s.peptide(f'K[{s.mod.title} (K)]')}_.2",
    },
    "spectronaut pivoted sites": lambda s: {
        "PTM.ProteinId": s.accession, "PTM.SiteLocation": s.at, "PTM.Multiplicity": 1,
        "[1] a.raw.PTM.SiteProbability": "Filtered", "[2] b.d.PTM.SiteProbability": s.p,
    },
    "spectronaut peptides": lambda s: {
        "PG.ProteinGroups": s.accession, "EG.IsUserPeak": s.at % 2 == 0,
        "EG.PrecursorId": f"_{s.peptide(f'K[{s.mod.title} (K)]')}_.3",
        "EG.PTMLocalizationProbabilities": f"_{s.peptide(f'K[{s.mod.title} (K): {100 * s.p}%]')}_",
    },
    "spectronaut pivoted lists": lambda s: {
        "PG.ProteinGroups": s.accession,
        "EG.PrecursorId": f"_{s.peptide(f'K[{s.mod.title} (K)]')}_.3",
        "[1] a.raw.EG.Qvalue": "Filtered", "[2] b.raw.EG.Qvalue": 0.001,
        f"[1] a.raw.EG.PTMProbabilities [{s.mod.title} (K)]": "Filtered",
        f"[2] b.raw.EG.PTMPositions [{s.mod.title} (K)]": s.place,
        f"[2] b.raw.EG.PTMProbabilities [{s.mod.title} (K)]": s.p,
    },
    "discoverer psms": lambda s: {
        "Checked": s.at % 2 == 0, "Confidence": "High", "Master Protein Accessions": s.accession,
        "Annotated Sequence": f"[R].{s.peptide('k')}.[-]",
        "Modifications": f"N-Term(TMT6plex); K{s.place}({s.mod.title})",
        "ptmRS: Best Site Probabilities": f"K{s.place}({s.mod.title}): {100 * s.p}",
    },
    "discoverer groups": lambda s: {
        "Annotated Sequence": f"[KR].{s.peptide()}.[A]", "Master Protein Accessions": s.accession,
        "Modifications": f"1xTMT6plex [N-Term]; 1x{s.mod.title} [K{s.place}({100 * s.p})]",
    },
    "peaks": lambda s: {
        "Peptide": f"R.{s.peptide(f'K({s.mod.mass:+.2f})')}.A", "-10lgP": 50,
        "Accession": f"{s.accession}|N_TEST:X1|OTHER_TEST", "PTM": f"{s.mod.title}ation",
        "AScore": f"K{s.place}:{s.mod.title}ation:{1000 if s.p > 0.5 else 0:.2f}",
    },
    "metamorpheus": lambda s: {
        "Base Sequence": s.peptide(), "Protein Accession": f"{s.accession}|X1", "Delta Score": 2.5,
        "Full Sequence": "[Common Biological:Acetylation on X]"
        + s.peptide(f"K[Common Biological:{s.mod.title}ation on K]")
        + f"|{s.peptide()}" * (s.p < 0.7),
        "Decoy": "N", "Decoy/Contaminant/Target": "T", "QValue": 0,
    },
    "sage": lambda s: {
        "peptide": f"[+42.0106]-{s.peptide(f'K[{s.mod.mass:+.3f}]')}", "proteins": s.name,
        "rank": 1, "label": 1, "semi_enzymatic": s.at % 2, "spectrum_q": 0.001,
    },
    "phosphositeplus": lambda s: {
        "PROTEIN": "a name", "ACC_ID": s.accession, "MOD_RSD": f"K{s.at}-{s.mod.short}",
        "ORGANISM": "human", "SITE_+/-7_AA": s.window(7).replace("K", "k"),
        "Ambiguous_Site": s.at % 2,
    },
    "supplement": lambda s: {"Modified sequence": s.peptide(f"K({s.mod.title})")},
    "proforma": lambda s: {
        "protein": s.accession,
        "peptidoform": f"[Acetyl]-{s.peptide(f'K[UNIMOD:{s.mod.unimod}]')}/2",
    },
    "proline": lambda s: {
        "accession": s.accession, "sequence": s.peptide(),
        "modifications": f"Acetyl (Protein N-term); {s.mod.title} (K{s.place})",
    },
}  # fmt: skip
LINES = {
    "dbptm": ("", lambda s: f"N_T\t{s.accession}\t{s.at}\t{s.mod.title}ation\t1\t"
              + s.window(10, "-")),
    "cplm": ("", lambda s: f"CPLM1\t{s.accession}\t{s.at}\t{s.mod.title}\t\tMus\t{s.sequence}"),
    "plmd": ("", lambda s: f"PLMD-1\t{s.accession}\t{s.at}\t{s.mod.title}\t{s.sequence}\tMus\t1"),
    "pairs": ("", lambda s: f"{s.accession}\t{s.at}"),
    "ids": ("", lambda s: f"{s.accession}_K{s.at}"),
    "bare ids": ("", lambda s: f"{s.accession}_{s.at}"),
    "marks in headers": ("", lambda s: f">{s.accession} #{s.at}\n{s.sequence}"),
    "marks in sequences": ("", lambda s: f">{s.name}\n{s.sequence[: s.at]}#{s.sequence[s.at :]}"),
    "plantptm": ("", lambda s: f">{s.accession}|{s.at}|{len(s.sequence)}\n{s.sequence}"),
    "gff": (
        "##gff-version 3\n",
        lambda s: f"{s.accession}\tUniProtKB\tModified residue\t{s.at}\t{s.at}\t.\t.\t.\t"
        f"Note=N6-{s.mod.title}lysine%3B alternate;Ontology_term=ECO:0000269\t",
    ),
    "uniprot": (
        "",
        lambda s: f"ID   N_TEST    Reviewed;   {len(s.sequence)} AA.\nAC   {s.accession};\n"
        f'FT   MOD_RES         {s.at}\nFT{" " * 19}/note="N6-{s.mod.title}lysine; alternate"\n'
        f"SQ   SEQUENCE   {len(s.sequence)} AA;  1 MW;  0 CRC64;\n     {s.sequence}\n//",
    ),
    "mztab": (
        "MTD\tmzTab-version\t1.0.0\n\nPSH\tsequence\taccession\tmodifications\topt_global_mine\n",
        lambda s: f"PSM\t{s.peptide()}\t{s.accession}\t0-UNIMOD:1,"
        f"{s.place}[MS, MS:1001876, modification probability, {s.p}]-UNIMOD:{s.mod.unimod}",
    ),
}  # fmt: skip
FORMATS = {name: ("", write) for name, write in TABLES.items()} | LINES


def saved(frame, kind):
    if kind == "frame":
        return frame
    file = io.BytesIO()
    if kind == "xlsx":
        frame.to_excel(file, index=False)
    elif kind == "parquet":
        frame.to_parquet(file)
    else:
        frame.to_csv(file, index=False, **kind)
    return io.BytesIO(file.getvalue())


CONTAINERS = [
    "frame", "xlsx", "parquet", {}, {"sep": "\t", "encoding": "utf-16"}, {"compression": "zip"},
    {"sep": ";", "decimal": ",", "encoding": "cp1252"}, {"sep": "\t", "quoting": 1},
]  # fmt: skip


def random_sites(seed):
    rng, sites = np.random.default_rng(seed), []
    for number in range(3):
        pieces = [random_protein(12, rng).replace("K", "A") for _ in range(6)]
        sequence = "K" + "K".join(pieces) + "K"
        for count, at in enumerate(rng.choice(range(1, 80, 13), 3, replace=False).tolist()):
            start = max(0, at - rng.integers(8, 13))
            end = min(79, at + rng.integers(8 * (at == 1), 12))
            p = 0.5 if count == 2 else rng.choice([0.75, 1.0])
            sites.append(Site(f"P0000{number}", sequence, at, float(p), int(start), int(end)))
    return sites


def can_write(layout, site):
    """Tell whether a layout has room for the site's doubt and its modification."""
    write = FORMATS[layout][1]
    changes = [{"p": 1.0}] * (site.p <= 0.5) + [{"mod": SUCCINYL}] * (site.mod != SUCCINYL)
    return all(write(site) != write(site._replace(**change)) for change in changes)


def read(layout, sites, container="frame", more=None, **options):
    """Write the sites, with more columns if any are given, and read them."""
    top, write = FORMATS[layout]
    if layout in TABLES:
        source = saved(pd.DataFrame(map(write, sites)).assign(**more or {}), container)
    else:
        columns = zip(map(write, sites), *(more or {}).values(), strict=True)
        source = io.StringIO(top + "\n".join(map("\t".join, columns)))
    fasta = {site.name: site.sequence for site in sites if site.accession != "P99999"}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*; left out ")
        return sp.read_sites(source, fasta, **options)


def labels(X, y):
    return dict(zip(zip(X["protein"], X["position"], strict=True), y, strict=True))


def every_format(test):
    test = given(seed=st.integers(0, 10**6), container=st.sampled_from(CONTAINERS))(test)
    test = settings(derandomize=True, deadline=None, database=None, max_examples=4)(test)
    return pytest.mark.parametrize("layout", FORMATS)(test)


@every_format
def test_every_format_gives_the_same_sites(layout, seed, container):
    sites = [site for site in random_sites(seed) if can_write(layout, site)]
    X, y = read(layout, sites, container)
    chance = {(site.name, site.at): site.p for site in sites}
    assert list(zip(X["protein"], X["position"], X["sequence"], y, strict=True)) == [
        (name, at, sequence, (name, at) in chance)
        for name, sequence in {site.name: site.sequence for site in sites}.items()
        for at in range(1, 80, 13)
        if chance.get((name, at), 1) > 0.5
    ]
    assert set(X.get("modification", ())) <= {"succinylation"}


@every_format
def test_every_row_is_accounted_for(layout, seed, container):
    rng, sites = np.random.default_rng(seed), random_sites(seed)
    sure = [site for site in sites if site.p > 0.5]
    others = {
        "localised below": [site for site in sites if site.p <= 0.5],
        "other modifications": [site._replace(mod=ACETYL) for site in sure[:2]],
        "unknown modifications": [sure[3]._replace(mod=UNKNOWN)],
        "do not fit": [
            sure[0]._replace(accession="P99999", sequence=sure[0].sequence.translate(ODD))
        ],
    }
    others = {why: [s for s in own if can_write(layout, s)] for why, own in others.items()}
    used = sure + sure[: rng.integers(5)]
    rows = used + [site for own in others.values() for site in own]
    rows = [rows[at] for at in rng.permutation(len(rows))]
    X, _ = read(layout, rows, container, modification="succ", on_mismatch="drop")

    assert X.attrs["rows_used"] == len(used)
    assert X.attrs["rows_used"] + sum(X.attrs["left_out"].values()) == len(rows)
    for why, own in others.items():
        assert sum(n for reason, n in X.attrs["left_out"].items() if why in reason) == len(own)


@every_format
def test_a_named_lysine_is_negative_only_if_it_carries_another_known_group(layout, seed, container):
    rng, expected, rows = np.random.default_rng(seed), {}, []
    for number, site in enumerate(random_sites(seed)):
        choices = [(ACETYL, 0), (UNKNOWN, None), (SUCCINYL, None), *((m, 1) for m in LABELLED)]
        mod, label = choices[rng.integers(len(choices))] if number % 3 else (SUCCINYL, 1)
        site = site._replace(mod=mod, p=0.5 if (mod, label) == (SUCCINYL, None) else 1.0)
        if can_write(layout, site):
            rows.append(site)
            expected[site.name, site.at] = label
    found = labels(*read(layout, rows, container, modification="succinylation"))
    assert {site: found.get(site) for site in expected} == expected
    assert not any(label for site, label in found.items() if site not in expected)


ACYLS = "succinyl acetyl malonyl crotonyl glutaryl methyl lactyl butyryl propionyl GlyGly"
COLUMNS = {
    "label": [["TRUE", "FALSE", "NA"], ["1", "0", ""], ["yes", "No", *"abcdefghij"]],
    "modification": [ACYLS.split(), ["acetyl", "", "succinyl"]],
    "localization": [["1000", "2.1", "NA"], [str(n / 20) for n in range(1, 13)]],
}


@pytest.mark.parametrize("layout", [*TABLES, "dbptm", "cplm", "plmd", "pairs", "ids", "mztab"])
@settings(derandomize=True, deadline=None, database=None, max_examples=4)
@given(st.integers(0, 10**6), st.sampled_from(CONTAINERS), st.data())
def test_no_column_that_could_change_the_labels_goes_unread(layout, seed, container, data):
    sites = [site for site in random_sites(seed) if site.p > 0.5] * 2
    # A format that has its own column for a role needs no other.
    roles = ["label"] + ["localization"] * (not can_write(layout, sites[0]._replace(p=0.5)))
    roles += ["modification"] * (not can_write(layout, sites[0]._replace(mod=ACETYL)))
    for role in roles if layout in TABLES else ["label"]:
        name = "Site probs" if role == "localization" else "Mine"
        more = {name: list(islice(cycle(data.draw(st.sampled_from(COLUMNS[role]))), len(sites)))}
        with pytest.raises(ValueError, match=f"looks like {role}s|found no header"):
            read(layout, sites, container, more)
        if layout in TABLES:
            X, y = read(layout, sites, container, more, columns={role: None})
            assert labels(X, y) == labels(*read(layout, sites))


@pytest.mark.parametrize("layout", TABLES)
@pytest.mark.parametrize("rename", [str.lower, str.upper, lambda name: name.replace(" ", "_")])
def test_the_case_of_a_header_makes_no_difference(layout, rename):
    sites = [site for site in random_sites(0) if can_write(layout, site)]
    frame = pd.DataFrame(map(TABLES[layout], sites)).rename(columns=rename)
    with warnings.catch_warnings(action="ignore"):
        found = sp.read_sites(frame, {site.name: site.sequence for site in sites})
    assert labels(*found) == labels(*read(layout, sites))
