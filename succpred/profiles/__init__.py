"""Sources of per-residue tracks, and their cache."""

from succpred.profiles._base import Source
from succpred.profiles._esm2 import ESM2Profiles
from succpred.profiles._files import ProfileFiles
from succpred.profiles._predicted import PredictedProfiles
from succpred.profiles._psiblast import PsiBlast

__all__ = ["ESM2Profiles", "PredictedProfiles", "ProfileFiles", "PsiBlast", "Source"]
