"""Running many fits, side by side where that changes nothing."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from succpred.runtime._programs import available_cores
from succpred.runtime._progress import progress


def run_fits(
    jobs: Sequence[Callable[[], Any]],
    description: str | None,
    n_jobs: int | None,
    *,
    in_threads: bool,
) -> list[Any]:
    """Return each job's result. Unless the user chose workers, `in_threads` gives each job a core.

    LightGBM gains little from more cores on small data. It keeps one thread count for the whole
    process, so jobs may share one only if all their trees leave that count to OpenMP. Without a
    `description` there is no progress bar.
    """
    from sklearn import config_context, get_config
    from sklearn.utils.parallel import Parallel, delayed

    if in_threads and n_jobs is None and effective_n_jobs(None) == 1 and len(jobs) > 1:
        openmp, config = ThreadpoolController().select(user_api="openmp"), get_config()
        cores = min([available_cores(), *(pool["num_threads"] for pool in openmp.info())])

        def run(job: Callable[[], Any]) -> Any:
            openmp.limit(limits=1)  # each thread has a limit of its own
            with config_context(**config):
                return job()

        if cores > 1:
            # Threads can disturb the filters, and some builds of OpenMP share their limit.
            with warnings.catch_warnings(), openmp.limit(), ThreadPoolExecutor(cores) as threads:
                return list(_with_bar(threads.map(run, jobs), description, len(jobs)))
    results = Parallel(n_jobs, return_as="generator")(delayed(job)() for job in jobs)
    return list(_with_bar(results, description, len(jobs)))


def _with_bar(results: Iterable[Any], description: str | None, total: int) -> Iterable[Any]:
    return results if description is None else progress(results, description, total=total)
