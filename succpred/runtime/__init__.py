"""General utilities: files, external programs, CPU cores, progress bars and parameter checks."""

from succpred.runtime._estimators import check_step_names, output_container
from succpred.runtime._extras import import_extra
from succpred.runtime._files import cache_home, written_whole
from succpred.runtime._fits import run_fits
from succpred.runtime._lightgbm_names import check_lightgbm_parameters, lightgbm_main_names
from succpred.runtime._programs import available_cores, run_program
from succpred.runtime._progress import progress

__all__ = [
    "available_cores",
    "cache_home",
    "check_lightgbm_parameters",
    "check_step_names",
    "import_extra",
    "lightgbm_main_names",
    "output_container",
    "progress",
    "run_fits",
    "run_program",
    "written_whole",
]
