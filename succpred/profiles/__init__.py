"""Sources of per-residue tracks, such as PSSMs, secondary structure and disorder scores."""

from succpred.profiles._base import Source, checked_track, pinned
from succpred.profiles._esm2 import ESM2Profiles, PinnedESM2Profiles
from succpred.profiles._files import ProfileFiles
from succpred.profiles._language_model import DEFAULT_MODEL, language_model
from succpred.profiles._network import Network, load_network
from succpred.profiles._predicted import PinnedPredictedProfiles, PredictedProfiles
from succpred.profiles._profile_file import read_profile_file
from succpred.profiles._psiblast import PsiBlast
from succpred.profiles._pssm import BACKGROUND
from succpred.profiles._torch_settings import check_device
from succpred.stored import publish

__all__ = [
    "BACKGROUND",
    "DEFAULT_MODEL",
    "ESM2Profiles",
    "Network",
    "PinnedESM2Profiles",
    "PinnedPredictedProfiles",
    "PredictedProfiles",
    "ProfileFiles",
    "PsiBlast",
    "Source",
    "check_device",
    "checked_track",
    "language_model",
    "load_network",
    "pinned",
    "read_profile_file",
]

publish(__name__)
