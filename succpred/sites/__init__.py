"""The inputs X and y: validation, integer-coded windows, digestion and groups of proteins."""

from succpred.sites._alphabet import (
    AMINO_ACIDS,
    LYSINE,
    MAX_PROTEIN_LENGTH,
    UNKNOWN,
    clean_sequence,
    per_residue,
    to_codes,
)
from succpred.sites._digest import PROTEASES, protease_named, site_peptides
from succpred.sites._enrichment import residue_enrichment
from succpred.sites._fingerprints import TrainingSet, closest_versions
from succpred.sites._groups import overlapping_rows, protein_groups, protein_numbers
from succpred.sites._indexer import SiteIndexer
from succpred.sites._labels import (
    check_aligned,
    checked_weights,
    has_standard_labels,
    positive_mask,
    site_mask,
)
from succpred.sites._missed_cleavages import (
    MIN_SITES_TO_JUDGE,
    Skipping,
    fractions_with_intervals,
    is_suspect,
    missed_cleavage_contexts,
    missed_cleavage_test,
    observable_lysines,
    peptide_ends,
    too_many_ends,
)
from succpred.sites._modification import (
    DEFAULT_MODIFICATION,
    MODIFICATION_COLUMNS,
    modification_of,
    modifications_in,
    with_modification,
)
from succpred.sites._scope import is_whole_proteome
from succpred.sites._sites import Sites
from succpred.sites._validation import (
    SitesLike,
    as_frame,
    as_sites,
    first_few,
    is_table,
    row_keys,
    site_table,
    take_rows,
    windows,
)
from succpred.stored import publish

__all__ = [
    "AMINO_ACIDS",
    "DEFAULT_MODIFICATION",
    "LYSINE",
    "MAX_PROTEIN_LENGTH",
    "MIN_SITES_TO_JUDGE",
    "MODIFICATION_COLUMNS",
    "PROTEASES",
    "UNKNOWN",
    "SiteIndexer",
    "Sites",
    "SitesLike",
    "Skipping",
    "TrainingSet",
    "as_frame",
    "as_sites",
    "check_aligned",
    "checked_weights",
    "clean_sequence",
    "closest_versions",
    "first_few",
    "fractions_with_intervals",
    "has_standard_labels",
    "is_suspect",
    "is_table",
    "is_whole_proteome",
    "missed_cleavage_contexts",
    "missed_cleavage_test",
    "modification_of",
    "modifications_in",
    "observable_lysines",
    "overlapping_rows",
    "peptide_ends",
    "per_residue",
    "positive_mask",
    "protease_named",
    "protein_groups",
    "protein_numbers",
    "residue_enrichment",
    "row_keys",
    "site_mask",
    "site_peptides",
    "site_table",
    "take_rows",
    "to_codes",
    "too_many_ends",
    "windows",
    "with_modification",
]

publish(__name__)
