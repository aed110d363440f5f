"""Predict lysine succinylation sites, with scikit-learn estimators."""

from importlib.metadata import version

from succpred import datasets, plotting
from succpred.encoders import (
    CKSAAP,
    PSSM,
    Disorder,
    ESM2Embedding,
    OneHotWindow,
    PeptideComposition,
    ProteinComposition,
    ProteinSize,
    PseAAC,
    PSSMBigram,
    SiteEncoder,
    StructureBigram,
    StructureWindow,
    TrypticContext,
    WindowProperties,
)
from succpred.evaluation import (
    Evaluation,
    evaluate,
    specificity_score,
    specificity_scorer,
    within_protein_auroc,
    within_protein_auroc_scorer,
)
from succpred.io import label_proteins, lysine_sites, read_sites
from succpred.models import (
    CalibratedThresholdClassifier,
    Explanation,
    explain_sites,
    feature_importances,
    load_pretrained,
    load_protein_model,
    make_detectability_baseline,
    make_ifs_lightgbm,
    make_protein_model,
    make_success,
    make_succpred,
    predict_sites,
)
from succpred.profiles import ESM2Profiles, PredictedProfiles, ProfileFiles, PsiBlast
from succpred.sampling import KNNUndersampler
from succpred.selection import IncrementalFeatureSelector
from succpred.sites import AMINO_ACIDS, SiteIndexer, Sites, windows
from succpred.splitting import ProteinKFold, drop_homologues

__version__ = version("succpred")

__all__ = [
    "AMINO_ACIDS",
    "CKSAAP",
    "PSSM",
    "CalibratedThresholdClassifier",
    "Disorder",
    "ESM2Embedding",
    "ESM2Profiles",
    "Evaluation",
    "Explanation",
    "IncrementalFeatureSelector",
    "KNNUndersampler",
    "OneHotWindow",
    "PSSMBigram",
    "PeptideComposition",
    "PredictedProfiles",
    "ProfileFiles",
    "ProteinComposition",
    "ProteinKFold",
    "ProteinSize",
    "PseAAC",
    "PsiBlast",
    "SiteEncoder",
    "SiteIndexer",
    "Sites",
    "StructureBigram",
    "StructureWindow",
    "TrypticContext",
    "WindowProperties",
    "datasets",
    "drop_homologues",
    "evaluate",
    "explain_sites",
    "feature_importances",
    "label_proteins",
    "load_pretrained",
    "load_protein_model",
    "lysine_sites",
    "make_detectability_baseline",
    "make_ifs_lightgbm",
    "make_protein_model",
    "make_success",
    "make_succpred",
    "plotting",
    "predict_sites",
    "read_sites",
    "specificity_score",
    "specificity_scorer",
    "windows",
    "within_protein_auroc",
    "within_protein_auroc_scorer",
]
