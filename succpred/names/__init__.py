"""One name for each protein and for each modification, however it is written."""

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
from succpred.stored import publish

__all__ = [
    "LABEL",
    "UNIPROT",
    "NameIndex",
    "accession",
    "group_members",
    "is_contaminant",
    "is_decoy",
    "is_known",
    "is_of_other_residues",
    "modification_name",
    "net_names",
    "protein_keys",
    "repeated_name",
]

publish(__name__)
