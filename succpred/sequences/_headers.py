"""The species that a FASTA header states."""

from collections.abc import Mapping

import pandas as pd

from succpred.names import species_in_name

HEADER_SPECIES = "header_species"


def with_header_species(table: pd.DataFrame, headers: Mapping[str, str]) -> pd.DataFrame:
    """Add a column with each header's `OS=` or `OX=`, unless the names already imply them."""
    number, proteins = pd.factorize(table["protein"])
    names = proteins.tolist()
    stated = [species_in_name(headers.get(name, "")) for name in names]
    if all(not own or own == species_in_name(n) for n, own in zip(names, stated, strict=True)):
        return table
    return table.assign(**{HEADER_SPECIES: pd.Categorical(stated).take(number)})
