import os
import tempfile

import pytest

# Set before any worker starts, so that no test touches the user's own cache or opens a window.
_cache = tempfile.TemporaryDirectory()
os.environ["SUCCPRED_CACHE"] = _cache.name
os.environ["MPLBACKEND"] = "Agg"
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"


def pytest_unconfigure():
    _cache.cleanup()


@pytest.fixture(scope="session")
def sites():
    from succpred.datasets import make_sites

    return make_sites(40, prevalence=0.3)
