"""Normalise and match the names of proteins, modifications and species."""

from succpred.names._modifications import (
    LABEL,
    is_known_modification,
    is_of_other_residues,
    modification_name,
    net_names,
)
from succpred.names._proteins import (
    UNIPROT,
    NameIndex,
    accession,
    is_contaminant,
    is_decoy,
    protein_keys,
    repeated_name,
    split_protein_group,
)
from succpred.names._pubmed import without_thousands_separators
from succpred.names._species import (
    may_be_same_species,
    species_from_argument,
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
    "is_contaminant",
    "is_decoy",
    "is_known_modification",
    "is_of_other_residues",
    "may_be_same_species",
    "modification_name",
    "net_names",
    "protein_keys",
    "repeated_name",
    "species_from_argument",
    "species_in_cell",
    "species_in_name",
    "species_name",
    "split_protein_group",
    "without_thousands_separators",
]

publish(__name__)
