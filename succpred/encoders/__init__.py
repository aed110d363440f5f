"""Encoders: scikit-learn transformers that turn each site into a row of numeric features."""

from succpred.encoders._base import SiteEncoder, encode_together
from succpred.encoders._cksaap import CKSAAP
from succpred.encoders._classes import CTD, CTriad
from succpred.encoders._composition import AAC, EAAC, EGAAC
from succpred.encoders._counting import residue_counts
from succpred.encoders._embeddings import ESM2Embedding, LanguageModelEmbedding
from succpred.encoders._label_scores import KNNScore, PositionPropensity
from succpred.encoders._peptide import PeptideComposition, TrypticContext
from succpred.encoders._protein import ProteinComposition, ProteinSize
from succpred.encoders._pseaac import PseAAC
from succpred.encoders._residue_tables import BLOSUM62, AAIndex, OneHotWindow, ZScale
from succpred.encoders._supervised import SupervisedEncoder
from succpred.encoders._tracks import PSSM, Disorder, PSSMBigram, StructureBigram, StructureWindow
from succpred.encoders._union import EncoderColumns, EncoderUnion, encoder_union
from succpred.encoders._window_properties import WindowProperties
from succpred.stored import publish

__all__ = [
    "AAC",
    "BLOSUM62",
    "CKSAAP",
    "CTD",
    "EAAC",
    "EGAAC",
    "PSSM",
    "AAIndex",
    "CTriad",
    "Disorder",
    "ESM2Embedding",
    "EncoderColumns",
    "EncoderUnion",
    "KNNScore",
    "LanguageModelEmbedding",
    "OneHotWindow",
    "PSSMBigram",
    "PeptideComposition",
    "PositionPropensity",
    "ProteinComposition",
    "ProteinSize",
    "PseAAC",
    "SiteEncoder",
    "StructureBigram",
    "StructureWindow",
    "SupervisedEncoder",
    "TrypticContext",
    "WindowProperties",
    "ZScale",
    "encode_together",
    "encoder_union",
    "residue_counts",
]

publish(__name__)
