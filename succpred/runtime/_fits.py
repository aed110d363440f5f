"""Running many independent fits, in parallel where that cannot change the results."""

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
    """Run the jobs, and return their results in order.

    If `in_threads` is set and the user has not asked for joblib workers, the jobs run in a thread
    pool with one core each. That is faster than giving all cores to one job at a time, because
    LightGBM gains little from more cores on small data. LightGBM keeps one thread count for the
    whole process, so `in_threads` is safe only if every model leaves that count to OpenMP.
    If `description` is None, no progress bar is shown.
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
            # Restore the warning filters and the OpenMP limit afterwards: threads can corrupt the
            # filters, and some builds of OpenMP share one limit between threads.
            with warnings.catch_warnings(), openmp.limit(), ThreadPoolExecutor(cores) as threads:
                return list(_with_bar(threads.map(run, jobs), description, len(jobs)))
    results = Parallel(n_jobs, return_as="generator")(delayed(job)() for job in jobs)
    return list(_with_bar(results, description, len(jobs)))


def _with_bar(results: Iterable[Any], description: str | None, total: int) -> Iterable[Any]:
    return results if description is None else progress(results, description, total=total)
