"""One name for each modification of lysine, however it is written."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Name, monoisotopic mass, accessions in Unimod and in PSI-MOD, and other spellings.
# A spelling that two modifications share stands under both.
_MODIFICATIONS = [
    ("succinylation", 100.016044, [64], [1029, 1314, 1819],
     "succinyl succ suc su sc"),
    ("acetylation", 42.010565, [1, 834, 835, 836], [64, 394, 408, 2078], "acetyl ace ac"),
    ("malonylation", 86.000394, [747], [1893], "malonyl mal ma"),
    ("glutarylation", 114.031694, [1848], [2095], "glutaryl gluratyl glut glu gl"),
    ("crotonylation", 68.026215, [1363], [1892], "crotonyl cro cr"),
    ("lactylation", 72.021129, [2114], [], "lactyl lactoyl lac la"),
    ("propionylation", 56.026215, [58], [1232, 1398, 1894], "propionyl propanoyl prop pr"),
    ("butyrylation", 70.041865, [1289], [1781, 1996], "butyryl butanoyl but bu"),
    ("2-hydroxyisobutyrylation", 86.036779, [1849], [2093],
     "2hydroxyisobutyryl hydroxyisobutyryl hydroxybutyryl hib"),
    ("beta-hydroxybutyrylation", 86.036779, [], [2094],
     "betahydroxybutyryl 3hydroxybutyryl hydroxybutyryl bhb"),
    ("hmgylation", 144.042259, [2113], [], "hmg hmgyl 3hydroxy3methylglutaryl"),
    ("formylation", 27.994915, [122], [216, 493], "formyl fo"),
    ("benzoylation", 104.026215, [136], [], "benzoyl bz"),
    ("methylation", 14.01565, [34], [85, 599], "methyl monomethyl me me1 m1"),
    ("dimethylation", 28.0313, [36, 986, 987], [84, 429], "dimethyl me2 m2"),
    ("trimethylation", 42.04695, [37], [83, 430], "trimethyl me3 m3"),
    ("ubiquitination", 114.042927, [121, 535, 799, 853, 864, 923], [492, 1148, 1240],
     "ubiquitin ubiquityl ubiquitinyl glygly diglycine digly gg gl ubi ub ggubiquitinationsite"),
    ("sumoylation", 599.266339, [877], [1149], "sumo sumoyl sumo1 sumo2 sumo3 sm"),
    ("neddylation", None, [], [1150], "neddyl nedd8"),
    ("pupylation", 243.085521, [1264], [], "pupyl pup"),
    ("carbamylation", 43.005814, [5], [398, 1678], "carbamyl carbamoyl"),
    ("biotinylation", 226.077598, [3], [126, 1885], "biotin biotinyl"),
    ("lipoylation", 188.032956, [42], [127], "lipoyl"),
    ("lactosylation", 324.105647, [512], [], "lactosyl hex2"),
    ("phosphorylation", 79.966331, [21], [696], "phospho phosphoryl ph p"),
]  # fmt: skip
_SPELLINGS = {
    name: {*words.split(), *(f"unimod{n}" for n in unimod), *(f"mod{n}" for n in psi_mod)}
    for name, _, unimod, psi_mod, words in _MODIFICATIONS
}
# Users cut names short, as in MaxQuant's `Crot (K)`. "Succin" may also mean succination.
_SHORTENED = re.compile(r"[a-z]{4,}(?<!succin)")
_FULL_WORDS = (
    "succinyl acetyl malonyl glutaryl crotonyl lactyl propionyl butyryl formyl benzoyl methyl "
    "dimethyl trimethyl ubiquitin biotinyl phospho"
)

LABEL = "label"
"""What a lysine carries that makes no site: isotopes, a quantitation tag, a terminal group."""

_LABEL_WORDS = re.compile(
    r"label:?(?:\d+[chno]\(\d+\))*|(?:silac|mtraq|dimethyl)-[kn]-\w|silac|heavy|medium|light|(?:dimeth)?lys\d+[nc]?"
    r"|(?:sh)?(?:tmt|itraq|mtraq|dileu|diart|icpl)(?:pro)?[-_ ]?(?:zero|\d*-?(?:plex)?)[-\d]*"
    r"(?::[\dchn()]+)?|^(?:dimethyl:?2h|13c).*?(?=\+|$)|^[nc]-?term.*"
)
# The accessions of labels on lysine, in Unimod and in PSI-MOD.
_LABEL_TERMS = {
    "unimod": {
        188, 259, 481, 696, 944, 995, 1787, 2146,  # heavy lysines
        199, 330, 510, 1291,  # heavy dimethyl labels
        737, 738, 739, 1341, 1342, 2015, 2016, 2017, 2050, 2122, 2123,  # TMT
        214, 532, 533, 730, 731, 888, 889, 1302, 525, 536, 537,  # iTRAQ, mTRAQ and CLIP-TRAQ
        *range(1321, 1325), *range(1392, 1397), 741,  # DiLeu, DiART and ExacTag
        364, 365, 687, 697, 698, 866,  # ICPL
    },
    "mod": {
        544, 582, 1334, 1603,  # heavy lysines
        552, 927, 1254, 1357,  # heavy dimethyl labels
        *range(1485, 1602), *range(1709, 1768), *range(1863, 1867), 2028,  # iTRAQ, TMT and mTRAQ
    },
}  # fmt: skip
_ACCESSION = re.compile(r"\b(unimod|mod):? ?(\d{1,5})\b")
_OF_OTHER_RESIDUES = re.compile(
    r"^(?:[nocs]-(?:linked|glyc|nitros|palmit|acyl|sulf|myrist|manno|fuco)|o-|glycosyl|oxidation)"
    r"|phospho(?!glyc)|glcnac|galnac|nitros?yl|nitrat|sul(?:f|ph)|citrullin|deamid|glutathion"
    r"|farnesyl|geranyl|prenyl|pyro-?glu|carbamidomethyl|succination|gpi.anchor"
    r"|serine|threonine|tyrosine|cysteine|arginine|histidine|methionine|proline|asparagine"
)
_TERMINAL = re.compile(r"\((?:protein |peptide |any )?[nc][- ]?term[a-z]*\)")
_HEAVY_LYSINE = [4.025107, 6.007489, 6.020129, 8.014199]
_TAGS = [229.162932, 304.207146, 224.152478, 225.155833, 144.102063, 140.094963, 148.109162]
_RARE_TAGS = [32.056407, 34.063117, 36.07567, 235.176741, 295.189592, 304.19904, 313.231019]
_RARE_TAGS += [34.068961, 105.021464, 109.046571, 111.041593, 115.0667, 145.132163, 217.162932]
_RARE_TAGS += [144.099599, 144.105918]
# Heavy succinic anhydride (2H4 or 13C4) is put on the lysines that were free, to measure occupancy.
# The first has exactly the mass of succinyl on Lys4.
_HEAVY_SUCCINYL = [104.041151, 104.029463]
_LYSINE_MASS = 128.094963
_MASS = re.compile(r"(?:chemmod:|k[:_ ]?)?([+-]?)(\d{1,5}(?:\.(\d+))?)(?: ?da)?")

_PLAIN_MASSES = [(name, mass) for name, mass, *_ in _MODIFICATIONS if mass]
_PLAIN_MASSES += [(LABEL, mass) for mass in _HEAVY_LYSINE + _TAGS + _RARE_TAGS]
# A label is added to a modification, or the modification is written as replacing it.
_LABELLED_MASSES = [
    (name, mass + sign * label)
    for name, mass in [*_PLAIN_MASSES, (LABEL, 0)]
    for label in _HEAVY_LYSINE + _TAGS * (name != LABEL or not mass)
    for sign in (1, -1)
    if not any(abs(mass + sign * label - heavy) < 1e-4 for heavy in _HEAVY_SUCCINYL)
]
# What each modification weighs with a label. A tag may be added or replaced, but not an isotope.
_MASSES_WITH_LABEL = {
    name: [mass + label for label in _HEAVY_LYSINE + _TAGS + [-tag for tag in _TAGS]]
    for name, mass, *_ in _MODIFICATIONS
    if mass
}
_MASSES_WITH_LABEL["succinylation"] += _HEAVY_SUCCINYL


@lru_cache(maxsize=4096)
def modification_name(text: str) -> str:
    """Give a modification of lysine its one name, however it is written.

    Parameters
    ----------
    text : str
        A name or abbreviation, a Unimod or PSI-MOD accession, a mass, or UniProt's description.

    Returns
    -------
    str
        A lower-case noun. Where the text fits several modifications, as the mass of two isomers
        does, they are joined by " or ". Isotopes and quantitation tags give "label". A
        modification with such a label is that modification. Unknown text comes back in lower case.

    References
    ----------
    Masses and accessions are those of Unimod (unimod.org) and PSI-MOD.

    Examples
    --------
    >>> {modification_name(text) for text in ["Succinyl (K)", "UniMod:64", "+100.016", "Ksucc"]}
    {'succinylation'}
    >>> modification_name("+42")
    'acetylation or trimethylation'
    """
    text = unicodedata.normalize("NFKC", text[:500])
    text = " ".join(text.casefold().replace("\N{GREEK SMALL LETTER BETA}", "beta").split())
    if mass := _MASS.fullmatch(text):
        return _by_mass(*mass.groups(""))
    if _TERMINAL.search(text):
        return LABEL
    text = re.sub(r";\s*(?:alternate|by |partial|in ).*", "", text)
    if link := re.search(r"\(lys-gly\) \(interchain with g-cter in (\w+)", text):
        text = link[1]
    # A label beside a modification, as in `TMT6plex+GG`, does not hide it.
    rest = _LABEL_WORDS.sub("", _ACCESSION.sub(_without_label, text))
    if rest != text and not re.sub(r"\b(?:k|lys(?:ine)?|on|[nc]-?ter)\b|[\W_]", "", rest):
        return LABEL
    # A heavy acetyl is put on the lysines that had none, to measure occupancy.
    return text if re.search("heavy|medium", text) else _by_spelling(rest) or text


def _without_label(accession: re.Match[str]) -> str:
    return "" if int(accession[2]) in _LABEL_TERMS[accession[1]] else accession[0]


def net_names(texts: Sequence[str], chosen: str = "") -> list[str]:
    """Name all that one lysine carries. Masses that mean nothing alone may do so in sum.

    A mass that fits something else, but could also be the `chosen` modification with a label,
    is left unknown: `+104` is benzoyl, or succinyl on a heavy lysine.
    """
    names = [_name_beside(text, chosen) for text in texts]
    masses = [_MASS.fullmatch(text) for text in texts]
    if len(texts) > 1 and all(masses) and not all(map(is_known, set(names) - {LABEL})):
        decimals = min(len(mass[3] or "") for mass in masses if mass)
        total = sum(float(mass[1] + mass[2]) for mass in masses if mass)
        if is_known(net := _name_beside(f"{total:+.{decimals}f}", chosen)):
            return [net] * len(names)
    return names


@lru_cache(maxsize=4096)
def _name_beside(text: str, chosen: str) -> str:
    name, wanted = modification_name(text), chosen.split(" or ")
    mass = _MASS.fullmatch(text.strip().casefold())
    if not mass or set(wanted) & set(name.split(" or ")):
        return name
    labelled = [("", own) for part in wanted for own in _MASSES_WITH_LABEL.get(part, [])]
    sign, number, decimals = mass.groups("")
    could_be = any(_fitting(labelled, shift, decimals) for shift in _shifts(sign, number))
    return _unknown_mass(sign, number) if could_be else name


@lru_cache(maxsize=4096)
def is_known(name: str) -> bool:
    """Tell whether a name stands for one known modification, or for one of a few."""
    return all(part in _SPELLINGS for part in name.split(" or "))


def is_of_other_residues(text: str) -> bool:
    """Tell a modification of other residues, such as phosphorylation, from any of lysine."""
    name = modification_name(text)
    return "lys" not in name and bool(_OF_OTHER_RESIDUES.search(name))


def _by_spelling(text: str) -> str:
    text = re.sub(r"^(?:u:|l-)|-l-(?=lysine)|(?<=mod:)0+|\((?:[a-z]*k[a-z]*|lys)\)$", "", text)
    key = re.sub("[^a-z0-9]", "", text)
    stem = re.sub(r"^(?:n6)+|^lysine|(?:at(?:ion|ed))?(?:lysine)?$", "", key)
    stems = {key, stem, stem.removeprefix("k"), stem.removesuffix("k")}
    for short in filter(_SHORTENED.fullmatch, {key, key.removeprefix("k"), key.removesuffix("k")}):
        stems.update(word for word in _FULL_WORDS.split() if word.startswith(short))
    names = [name for name, spellings in _SPELLINGS.items() if stems & spellings]
    return " or ".join(names)


def _by_mass(sign: str, number: str, decimals: str) -> str:
    for shift in _shifts(sign, number):
        for choices in (_PLAIN_MASSES, _LABELLED_MASSES if len(decimals) > 1 else []):
            if names := _fitting(choices, shift, decimals):
                return " or ".join(dict.fromkeys(names))
    return _unknown_mass(sign, number)


def _shifts(sign: str, number: str) -> list[float]:
    """Without a sign, the number may be the mass of the whole residue, as in `K[228]`."""
    mass = float(sign + number)
    return [mass] if sign else [mass, mass - _LYSINE_MASS]


def _fitting(choices: Sequence[tuple[str, float]], shift: float, decimals: str) -> list[str]:
    tolerance = 0.5 * 10 ** -len(decimals) + 0.002
    return [name for name, mass in choices if abs(mass - shift) <= tolerance]


def _unknown_mass(sign: str, number: str) -> str:
    return f"{float(sign + number):+.2f}"
