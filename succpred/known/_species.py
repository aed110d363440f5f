"""One name for each species, however a database writes it."""

import re

# UniProt's codes, which are all that dbPTM gives, and common names.
_ALIASES = {
    "Arabidopsis thaliana": "ARATH arabidopsis",
    "Bacillus subtilis": "BACSU",
    "Bos taurus": "BOVIN",
    "Brachypodium distachyon": "BRADI",
    "Caenorhabditis elegans": "CAEEL",
    "Corynebacterium glutamicum": "CORGL",
    "Drosophila melanogaster": "DROME",
    "Escherichia coli": "ECOLI ECODH ECOLX",
    "Gallus gallus": "CHICK",
    "Homo sapiens": "HUMAN",
    "Mus musculus": "MOUSE",
    "Mycobacterium tuberculosis": "MYCTU",
    "Oryza sativa": "ORYSJ rice",
    "Rattus norvegicus": "RAT",
    "Saccharomyces cerevisiae": "YEAST",
    "Saccharopolyspora erythraea": "SACEN",
    "Salmonella typhimurium": "SALTY",
    "Solanum lycopersicum": "SOLLC tomato",
    "Sulfolobus islandicus": "SULIR",
    "Sus scrofa": "PIG",
    "Vibrio parahaemolyticus": "VIBPA",
    "Zea mays": "MAIZE",
}
_NAMES = {
    alias.replace(" ", "").casefold(): name
    for name, aliases in _ALIASES.items()
    for alias in [name, f"{name[0]}.{name.split()[1]}", *aliases.split()]
}


def species_name(text: str) -> str:
    """Return the name under which `KnownSites` holds a species.

    Parameters
    ----------
    text : str
        A scientific name, a common name or UniProt's code.

    Returns
    -------
    str
        The scientific name, without any strain or subspecies. A name that is not one of the
        usual species' is otherwise left as it is.

    See Also
    --------
    KnownSites.without : Leaves out a species.

    Examples
    --------
    >>> species_name("MOUSE"), species_name("Escherichia coli (strain K12)")
    ('Mus musculus', 'Escherichia coli')
    """
    name = re.split(r" \(| subsp\. | serotype ", " ".join(text.split()))[0]
    return _NAMES.get("".join(re.split("[ _]", name)[:2]).casefold(), name)
