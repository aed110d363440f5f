"""Normalise the many ways of writing a lysine modification to one name.

In this module, a *label* is a chemical or isotopic label, such as TMT or SILAC, not a class label.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Name, monoisotopic mass, accessions in Unimod and in PSI-MOD, and other spellings.
# A spelling that two modifications share is listed under both.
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
# Users abbreviate names, as in MaxQuant's `Crot (K)`. "Succin" could also be succination.
_SHORTENED = re.compile(r"[a-z]{4,}(?<!succin)")
_FULL_WORDS = (
    "succinyl acetyl malonyl glutaryl crotonyl lactyl propionyl butyryl formyl benzoyl methyl "
    "dimethyl trimethyl ubiquitin biotinyl phospho"
)

LABEL = "label"
"""The name for what is not a modified site: an isotope, a quantitation tag or a terminal group."""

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
# To measure occupancy, unmodified lysines are labelled with heavy succinic anhydride (2H4 or 13C4).
# The 2H4 form has exactly the mass of succinyl on Lys4.
_HEAVY_SUCCINYL = [104.041151, 104.029463]
_LYSINE_MASS = 128.094963
_MASS = re.compile(r"(?:chemmod:|k[:_ ]?)?([+-]?)(\d{1,5}(?:\.(\d+))?)(?: ?da)?")

_PLAIN_MASSES = [(name, mass) for name, mass, *_ in _MODIFICATIONS if mass]
_PLAIN_MASSES += [(LABEL, mass) for mass in _HEAVY_LYSINE + _TAGS + _RARE_TAGS]
# A modification's mass may include a label, or be written relative to a fixed label.
_LABELLED_MASSES = [
    (name, mass + sign * label)
    for name, mass in [*_PLAIN_MASSES, (LABEL, 0)]
    for label in _HEAVY_LYSINE + _TAGS * (name != LABEL or not mass)
    for sign in (1, -1)
    if not any(abs(mass + sign * label - heavy) < 1e-4 for heavy in _HEAVY_SUCCINYL)
]
# Each modification's possible masses with a label. A tag may be added or replaced by the
# modification, whereas an isotope can only be added.
_MASSES_WITH_LABEL = {
    name: [mass + label for label in _HEAVY_LYSINE + _TAGS + [-tag for tag in _TAGS]]
    for name, mass, *_ in _MODIFICATIONS
    if mass
}
_MASSES_WITH_LABEL["succinylation"] += _HEAVY_SUCCINYL


@lru_cache(maxsize=4096)
def modification_name(text: str) -> str:
    """Return the standard name of a lysine modification.

    Parameters
    ----------
    text : str
        A name or abbreviation, a Unimod or PSI-MOD accession, a mass, or UniProt's description.

    Returns
    -------
    str
        A lower-case noun, such as "succinylation". If the text fits several modifications, as the
        mass of two isomers does, their names are joined by " or ". Isotopic labels and quantitation
        tags give "label", and a modification combined with such a label gives that modification.
        Unrecognised text is returned in lower case.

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
    # Remove labels, so that `TMT6plex+GG` is read as GG.
    rest = _LABEL_WORDS.sub("", _ACCESSION.sub(_without_label, text))
    if rest != text and not re.sub(r"\b(?:k|lys(?:ine)?|on|[nc]-?ter)\b|[\W_]", "", rest):
        return LABEL
    # Heavy acetyl is added to unmodified lysines to measure occupancy, so it is not acetylation.
    return text if re.search("heavy|medium", text) else _by_spelling(rest) or text


def _without_label(accession: re.Match[str]) -> str:
    return "" if int(accession[2]) in _LABEL_TERMS[accession[1]] else accession[0]


def net_names(texts: Sequence[str], chosen: str = "") -> list[str]:
    """Return the name of each modification written on one lysine.

    Masses that are unrecognised on their own are also tried as a sum, such as a fixed tag plus a
    variable modification relative to it.

    A mass stays unrecognised if it fits another modification but could also be the `chosen` one
    with a label. For example, `+104` is either benzoyl, or succinyl on a heavy lysine.
    """
    names = [_unambiguous_name(text, chosen) for text in texts]
    masses = [_MASS.fullmatch(text) for text in texts]
    if len(texts) > 1 and all(masses) and not all(map(is_known_modification, set(names) - {LABEL})):
        decimals = min(len(mass[3] or "") for mass in masses if mass)
        total = sum(float(mass[1] + mass[2]) for mass in masses if mass)
        if is_known_modification(net := _unambiguous_name(f"{total:+.{decimals}f}", chosen)):
            return [net] * len(names)
    return names


@lru_cache(maxsize=4096)
def _unambiguous_name(text: str, chosen: str) -> str:
    """Name one modification, unless its mass could be the `chosen` one with a label."""
    name, wanted = modification_name(text), chosen.split(" or ")
    mass = _MASS.fullmatch(text.strip().casefold())
    if not mass or set(wanted) & set(name.split(" or ")):
        return name
    labelled = [("", own) for part in wanted for own in _MASSES_WITH_LABEL.get(part, [])]
    sign, number, decimals = mass.groups("")
    could_be = any(_names_with_mass(labelled, shift, decimals) for shift in _shifts(sign, number))
    return _unknown_mass(sign, number) if could_be else name


@lru_cache(maxsize=4096)
def is_known_modification(name: str) -> bool:
    """Return whether a name is a known modification, or several joined by " or "."""
    return all(part in _SPELLINGS for part in name.split(" or "))


def is_of_other_residues(text: str) -> bool:
    """Return whether a modification, such as phosphorylation, is not one of lysine."""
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
            if names := _names_with_mass(choices, shift, decimals):
                return " or ".join(dict.fromkeys(names))
    return _unknown_mass(sign, number)


def _shifts(sign: str, number: str) -> list[float]:
    """Return the possible mass shifts. An unsigned mass may include the lysine: `K[228]`."""
    mass = float(sign + number)
    return [mass] if sign else [mass, mass - _LYSINE_MASS]


def _names_with_mass(
    choices: Sequence[tuple[str, float]], shift: float, decimals: str
) -> list[str]:
    """Return the names whose mass equals the shift, to the precision that it is written in."""
    tolerance = 0.5 * 10 ** -len(decimals) + 0.002
    return [name for name, mass in choices if abs(mass - shift) <= tolerance]


def _unknown_mass(sign: str, number: str) -> str:
    return f"{float(sign + number):+.2f}"
