import pytest

from succpred.names import is_of_other_residues, modification_name, net_names

SPELLINGS = {
    "succinylation": [
        "Succinyl (K)", "succ", "UniMod:64", "(UniMod:64)", "+100.016", "100.0160", "+100.02",
        "N6-succinyllysine", "N6-succinyl-L-lysine", "N6-succinyllysine; alternate", "Ksucc",
        "MOD:01819", "CHEMMOD:+100.016", "228", "Succinylated", "Lysine succinylation", "+108.030",
        "Succinyl(K)", "Succinyl_K", "Succinyl@K", "U:Succinyl", "Succinyl (Lys)",
        "+329.179", "-129.147", "-204.191", "+92.002", "Lys8_Succinyl", "TMTpro+Succinyl",
    ],
    "acetylation": ["Acetylation (K)", "Kac", "+42.01", "UNIMOD:1", "Label:13C(6)+Acetyl"],
    "trimethylation": ["+42.05", "N6,N6,N6-trimethyllysine", "me3"],
    "ubiquitination": [
        "GlyGly (K)", "GG", "K-GG", "UniMod:121", "+114.04", "Ubiquitylation", "343.2059",
        "-115.12", "TMT6plex-GG", "GlyGly-TMT10plex (K)", "GG (Ubiquitination Site)", "UniMod:864",
        "Glycyl lysine isopeptide (Lys-Gly) (interchain with G-Cter in ubiquitin)",
    ],
    "sumoylation": ["Glycyl lysine isopeptide (Lys-Gly) (interchain with G-Cter in SUMO2)"],
    "glutarylation": ["+114.03", "N6-glutaryllysine", "MOD:02095"],
    "lactylation": ["N6-lactoyllysine", "Kla", "L-lactylation"],
    "beta-hydroxybutyrylation": ["β-Hydroxybutyrylation", "N6-(beta-hydroxybutyryl)lysine"],
    "2-hydroxyisobutyrylation": ["Khib", "N6-(2-hydroxyisobutyryl)lysine"],
    "2-hydroxyisobutyrylation or beta-hydroxybutyrylation": ["+86.037"],
    "label": [
        "TMT6plex", "+229.163", "Lys8", "UniMod:259", "Acetyl (Protein N-term)", "357", "MOD:01499",
        "TMT6-plex", "TMTpro_zero", "TMT10plex-Lys127N", "iTRAQ8plex:13C(6)15N(2)", "TMT (K)",
        "Label:13C(6)15N(2)", "Dimethyl:2H(4)", "DimethLys4", "Lys8.TMT6", "+237.177", "-229.163",
        "UNIMOD:2122", "UniMod:2123", "Label:13C(6)15N(2)+TMTpro", "+312.221", "UniMod:2146",
        "ICPL:13C(6)", "DiLeu4plex115", "UniMod:1392", "MOD:01603",
    ],
    "crotonylation": ["Crot(K)", "Croton (K)", "Kcrot", "CrotK"],
    "malonylation": ["Malon (K)", "malo"],
    "unimod:65": [],
    "mod:01316": [],
    "succinyl:2h(4)": [],
    "+104.04": ["+104.0412"],
    "succination": [],
    "formation": [],
    "tmt-oddyl": [],
    "heavy acetyl": [],
    "acetyl:2h(3)": [],
    "my adduct": ["My  adduct"],
    "s-(2-succinyl)cysteine": [],
    "+77.70": ["77.7"],
}  # fmt: skip


@pytest.mark.parametrize("name", SPELLINGS)
def test_one_name_however_it_is_written(name):
    texts = [name, *SPELLINGS[name]]
    assert {text: modification_name(text) for text in texts} == dict.fromkeys(texts, name)


def test_modifications_of_other_residues():
    others = ["phosphorylation", "Phospho (STY)", "UniMod:21", "O-GlcNAc", "S-nitrosylation"]
    others += ["N-linked glycosylation", "citrullination", "Oxidation (M)", "arginine methylation"]
    of_lysine = ["succ", "isonicotinylation", "glycation", "5-hydroxylysine", "my adduct", "+77.7"]
    assert list(filter(is_of_other_residues, others + of_lysine)) == others


@pytest.mark.parametrize(
    ("mass", "chosen", "name"),
    [
        ("+104", "succinylation", "+104.00"),  # benzoyl, or succinyl on Lys4
        ("232", "succinylation", "+232.00"),  # the same, with the residue's mass
        ("+104.03", "succinylation", "+104.03"),  # benzoyl, or heavy succinic anhydride
        ("+72", "crotonylation", "+72.00"),  # lactyl, or crotonyl on Lys4
        ("+32.056", "dimethylation", "+32.06"),  # a dimethyl label, or dimethyl on Lys4
        ("+104.026", "succinylation", "benzoylation"),
        ("+104", "benzoylation", "benzoylation"),
        ("+104", "acetylation", "benzoylation"),
        ("+8", "methylation", "label"),
        ("+108.030", "succinylation", "succinylation"),
    ],
)
def test_a_mass_that_could_be_the_chosen_modification_with_a_label_is_unknown(mass, chosen, name):
    assert net_names([mass], chosen) == [name]
