"""One name for each species, however it is written."""

import re
import warnings
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

# Patterns for UniProt's codes, which are in capitals; NCBI's taxon ids; and common names.
_ALIASES = {
    "Arabidopsis thaliana": "ARATH 3702 arabidopsis",
    "Bacillus subtilis": "BACSU 1423 224308",
    "Bos taurus": "BOVIN 9913 bos cow cattle bovine",
    "Brachypodium distachyon": "BRADI 15368 brachypodium",
    "Caenorhabditis elegans": "CAEEL 6239 caenorhabditis worm",
    "Corynebacterium glutamicum": "CORG[LBKT] 1718 196627",
    "Danio rerio": "DANRE 7955 danio zebrafish",
    "Drosophila melanogaster": "DROME 7227 drosophila fly flies fruitfly",
    "Escherichia coli": "ECO[A-Z0-9]{2} 562 83333 511145 escherichia",
    "Gallus gallus": "CHICK 9031 gallus chicken",
    "Homo sapiens": "HUMAN 9606 homo",
    "Mus musculus": "MOUSE 10090 mus mice murine",
    "Mycobacterium tuberculosis": "MYCT[UACDEFKOX] 1773 83332 mtb",
    "Oryctolagus cuniculus": "RABIT 9986 rabbit",
    "Oryza sativa": "ORYS[AIJ] 4530 39946 39947 oryza rice",
    "Rattus norvegicus": "RAT 10116 rattus",
    "Saccharomyces cerevisiae": "YEAS[T12678ABCKLOVXZ] 4932 559292 saccharomyces",
    "Saccharopolyspora erythraea": "SACE[NR] 1836 405948",
    "Salmonella typhimurium": "SALT[Y14DMSU] 90371 99287 salmonellaenterica",
    "Schizosaccharomyces pombe": "SCHPO 4896 284812 fissionyeast",
    "Solanum lycopersicum": "SOLLC 4081 tomato",
    "Sulfolobus islandicus": "SULI[RS] 43080 930945",
    "Sus scrofa": "PIG 9823 sus",
    "Triticum aestivum": "WHEAT 4565",
    "Ustilaginoidea virens": "USTVR",
    "Vibrio parahaemolyticus": "VIBP[AHQ] 670 223926",
    "Zea mays": "MAIZE 4577 zea",
}
_PATTERNS = {
    name: re.compile(
        f"(?i)(?:{name[0]}\\.?|{name.split()[0]}){name.split()[1]}"
        f"|(?:{aliases.replace(' ', '|')})(?:e?s)?"
    )
    for name, aliases in _ALIASES.items()
}
_CODES = "|".join(aliases.split()[0] for aliases in _ALIASES.values())
_IN_NAME = [
    re.compile(r" OS=(.+?)(?: [A-Z]{2}=|$)"),
    re.compile(r" OX=(\d+)"),
    re.compile(r"(?:sp|tr)\|[^|]+\|\S+_([A-Z0-9]{3,5})\b"),
    re.compile(rf"(?:^|\|)[A-Z0-9]+_({_CODES})(?:$|[\s/])"),  # any other ending may be no code
]
_CODE = re.compile("[A-Z0-9]{3,5}")
_SCIENTIFIC = re.compile(r"[A-Z][a-z]{2,} [a-z]{2,}\b.*")


@lru_cache(maxsize=4096)
def species_name(text: str | int) -> str:
    """Return a usual species' scientific name, or any other name without its strain."""
    name = re.split(r" \(| subsp\. | serotype ", " ".join(str(text).split()))[0]
    name = re.sub(r"(?i)^(?:ncbi)?[ :_]?(?:txid|taxid|taxon|ox)?[ :=_]*(\d+)(?:\.0)?$", r"\1", name)
    key = "".join(re.split("[ _]", name)[:2])
    return next((usual for usual, form in _PATTERNS.items() if form.fullmatch(key)), name)


def species_in_name(protein: str) -> str:
    """Return the species that a UniProt header or entry name gives, or else ""."""
    found = next(filter(None, (pattern.search(protein) for pattern in _IN_NAME)), None)
    return species_name(found[1]) if found else ""


def is_understood(name: str, held: Collection[str]) -> bool:
    """Tell whether a result of `species_name` is a usual species, or one of a collection's."""
    return name in _ALIASES or name in held


def asked_species(text: str | int, held: Collection[str]) -> str:
    """Read the species that a user asks a collection about. "any" gives ""."""
    if is_understood(name := species_name(text), held) or name == "any":
        return "" if name == "any" else name
    words = [species_name(word) for word in name.split()]
    is_scientific = _SCIENTIFIC.fullmatch(name)
    close = get_close_matches(name, [*_ALIASES, *held], 1, cutoff=0.85)
    close += [word for word in words[1:] if word in _ALIASES]  # as in "Lab mouse"
    if close or not is_scientific:
        hint = f"Did you mean {close[0]}?" if close else "Give a name such as 'Homo sapiens'."
        raise ValueError(f"The species {text!r} is not understood. {hint}")
    if not any(other and may_be(name, other) for other in held):
        message = f"No report is from {name!r}, so those of named species count as relatives'."
        warnings.warn(message, stacklevel=2)
    return name


def may_be(ours: str, theirs: str) -> bool:
    """Tell whether two results of `species_name` can mean the same species."""
    if ours == theirs or "" in (ours, theirs):
        return True
    code, name = sorted([ours, theirs], key=lambda text: not _CODE.fullmatch(text))
    if not _CODE.fullmatch(code) or _CODE.fullmatch(name) or name in _ALIASES:
        return False
    # We cannot read the code. It mostly starts as the genus does, and a common name tells nothing.
    return not _SCIENTIFIC.fullmatch(name) or name[:3].upper() == code[:3]
