"""Normalise the names, codes and taxon ids of species to scientific names."""

import re
import warnings
from collections.abc import Collection
from difflib import get_close_matches
from functools import lru_cache

# For each common species: a pattern for its UniProt codes (in capitals), its NCBI taxon ids, and
# its common names.
_ALIASES = {
    "Arabidopsis thaliana": "ARATH 3702 arabidopsis",
    "Bacillus subtilis": "BACSU 1423 224308",
    "Bos taurus": "BOVIN 9913 bos cow cattle bovine",
    "Brachypodium distachyon": "BRADI 15368 brachypodium",
    "Caenorhabditis elegans": "CAEEL 6239 caenorhabditis worm",
    "Corynebacterium glutamicum": "CORG[LBKT] 1718 196627",
    "Danio rerio": "DANRE 7955 danio zebrafish",
    "Drosophila melanogaster": "DROME 7227 drosophila fly flies fruitfly",
    "Equus caballus": "HORSE 9796",
    "Escherichia coli": "ECO[A-Z0-9]{2} 562 83333 511145 escherichia",
    "Gallus gallus": "CHICK 9031 gallus chicken",
    "Glycine max": "SOYBN 3847 soybean soy",
    "Homo sapiens": "HUMAN 9606 homo",
    "Mus musculus": "MOUSE 10090 mus mice murine",
    "Mycobacterium tuberculosis": "MYCT[UACDEFKOX] 1773 83332 mtb",
    "Nicotiana tabacum": "TOBAC 4097 tobacco",
    "Oryctolagus cuniculus": "RABIT 9986 rabbit",
    "Oryza sativa": "ORYS[AIJ] 4530 39946 39947 oryza rice",
    "Ovis aries": "SHEEP 9940",
    "Pisum sativum": "PEA 3888",
    "Rattus norvegicus": "RAT 10116 rattus",
    "Saccharomyces cerevisiae": "YEAS[T12678ABCKLOVXZ] 4932 559292 saccharomyces",
    "Saccharopolyspora erythraea": "SACE[NR] 1836 405948",
    "Salmonella enterica": "SALER 28901",
    "Salmonella typhi": "SALTI 90370 220341",
    "Salmonella typhimurium": "SALT[Y14DMSU] 90371 99287",
    "Schizosaccharomyces pombe": "SCHPO 4896 284812 fissionyeast",
    "Solanum lycopersicum": "SOLLC 4081 tomato",
    "Sulfolobus islandicus": "SULI[RS] 43080 930945",
    "Sus scrofa": "PIG 9823 sus",
    "Synechocystis sp.": "SYNY3 1148 1111708 synechocystis(?:pcc(?:6803)?|6803)?",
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
_ORGANISM = re.compile(r"\sOS=(.+?)(?:\s[A-Z]{2}=|$)")
_TAXON = re.compile(r"\sOX=(\d+)")
_ENTRY_NAMES = [
    re.compile(r"(?:sp|tr)\|[^|]+\|\S+_([A-Z0-9]{3,5})\b"),
    re.compile(rf"(?:^|\|)[A-Z0-9]+_({_CODES})(?:$|[\s/])"),  # other suffixes may not be codes
]
_CODE = re.compile("[A-Z0-9]{3,5}")
_SCIENTIFIC = re.compile(r"[A-Z][a-z]{2,} [a-z]{2,}\b.*")
# Salmonella's serovars are formally one species, but studies and proteomes keep them apart.
_SEROVAR = re.compile(
    r"(?i)(?:Salmonella|S\.?) enterica(?: (?:subsp|ssp)\.? \w+| enterica)?+"
    r"(?: (?:serovar|serotype|ser\.|sv\.?))?+ (?!str\b|strain\b)([a-z]{4,})\b.*"
)


@lru_cache(maxsize=4096)
def species_name(text: str | int) -> str:
    """Return the scientific name of a common species, or any other name without its strain."""
    name = " ".join(str(text).split())
    if serovar := _SEROVAR.fullmatch(name.replace("_", " ")):
        name = f"Salmonella {serovar[1].lower()}"
    name = re.split(r" \(| subsp\. | serotype ", name)[0]
    name = re.sub(r"(?i)^(?:ncbi)?[ :_]?(?:txid|taxid|taxon|ox)?[ :=_]*(\d+)(?:\.0)?$", r"\1", name)
    key = "".join(re.split("[ _]", name)[:2])
    return next((usual for usual, form in _PATTERNS.items() if form.fullmatch(key)), name)


def species_in_name(protein: str) -> str:
    """Return the species that a UniProt header or entry name gives, or else ""."""
    stated = [species_name(found[1]) for p in (_ORGANISM, _TAXON) if (found := p.search(protein))]
    if stated:  # a renamed organism may still have a recognised taxon id
        return next((name for name in stated if name in _ALIASES), stated[0])
    found = next(filter(None, (pattern.search(protein) for pattern in _ENTRY_NAMES)), None)
    return species_name(found[1]) if found else ""


def species_in_cell(cell: str, known_species: Collection[str]) -> str:
    """Read a value of the column `species`. Warn and return "" if it is not a species."""
    try:
        return checked_species(cell, known_species) if cell else ""
    except ValueError as error:
        warnings.warn(f"{error} That value in the column `species` is ignored.", stacklevel=2)
        return ""


def checked_species(text: str | int, known_species: Collection[str]) -> str:
    """Validate and normalise a species. "any" gives "".

    It must be a common species, one of a collection's `known_species`, or a scientific name.
    """
    if (name := species_name(text)) in (*_ALIASES, *known_species, "any"):
        return "" if name == "any" else name
    # A common name is not a genus: "Mouse liver" is rejected, but "Mus spretus" is accepted.
    words = [n for word in name.split() if not (n := species_name(word)).startswith(f"{word} ")]
    is_scientific = _SCIENTIFIC.fullmatch(name)
    close = get_close_matches(name, [*_ALIASES, *known_species], 1, cutoff=0.85)
    close += [word for word in words if word in _ALIASES]
    if close or not is_scientific:
        hint = f"Did you mean {close[0]}?" if close else "Give a name such as 'Homo sapiens'."
        raise ValueError(f"The species {text!r} is not understood. {hint}")
    return name


def species_from_argument(text: str | int, known_species: Collection[str]) -> str:
    """Validate a `species` argument, and warn if it is uncommon and has no reports."""
    name = checked_species(text, known_species)
    if name not in ("", *_ALIASES) and not any(
        other and may_be_same_species(name, other) for other in known_species
    ):
        message = (
            f"No report is from {name!r}, so reports from other named species count only as "
            "homologues' sites."
        )
        warnings.warn(message, stacklevel=2)
    return name


def may_be_same_species(first: str, second: str) -> bool:
    """Return whether two results of `species_name` could be the same species."""
    if first == second or "" in (first, second):
        return True
    if "Salmonella enterica" in (first, second):  # the serovar is not specified
        return first.startswith("Salmonella ") and second.startswith("Salmonella ")
    code, name = sorted([first, second], key=lambda text: not _CODE.fullmatch(text))
    if not _CODE.fullmatch(code) or _CODE.fullmatch(name) or name in _ALIASES:
        return False
    if not _SCIENTIFIC.fullmatch(name):  # a common name cannot be compared with a code
        return True
    # The code is not in our list. Most codes abbreviate the genus and species, as HELPY does.
    genus, epithet = name.upper().split()[:2]
    return code.startswith(genus[:3] + ("" if epithet == "SP." else epithet[0]))
