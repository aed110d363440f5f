"""Normalise and match the names of proteins, modifications and species."""

from succpred.names._modifications import (
    LABEL,
    is_known,
    is_of_other_residues,
    modification_name,
    net_names,
)
from succpred.names._proteins import (
    UNIPROT,
    NameIndex,
    accession,
    group_members,
    is_contaminant,
    is_decoy,
    protein_keys,
    repeated_name,
)
from succpred.names._pubmed import without_thousands_separators
from succpred.names._species import (
    asked_species,
    may_be,
    species_in_cell,
    species_in_name,
    species_name,
)
from succpred.stored import publish

__all__ = [
    "LABEL",
    "UNIPROT",
    "NameIndex",
    "accession",
    "asked_species",
    "group_members",
    "is_contaminant",
    "is_decoy",
    "is_known",
    "is_of_other_residues",
    "may_be",
    "modification_name",
    "net_names",
    "protein_keys",
    "repeated_name",
    "species_in_cell",
    "species_in_name",
    "species_name",
    "without_thousands_separators",
]

publish(__name__)
