import joblib
import numpy as np
import pandas as pd
import pytest
from helpers import small_ifs, small_success
from sklearn.model_selection import cross_val_score

import succpred as sp
from succpred.models import _predict


def work(X, y):
    return (
        cross_val_score(small_success(), X, y, cv=sp.ProteinKFold(2), scoring="roc_auc", n_jobs=2),
        small_ifs(n_jobs=2, tune=False).fit(X, y)["select"].cv_results_["mean_test_score"],
        sp.predict_sites(dict(X[["protein", "sequence"]].to_numpy()), n_jobs=2),
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")  # Dask's own
def test_a_dask_cluster_gives_the_same_results(sites, monkeypatch):
    from distributed import Client, get_task_stream

    monkeypatch.setattr(_predict, "CHUNK_RESIDUES", 2000)
    with joblib.parallel_config("sequential"):
        expected = work(*sites)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        Client(dashboard_address="127.0.0.1:0", **options),
        joblib.parallel_config("dask"),
        get_task_stream() as tasks,
    ):
        found = work(*sites)
    assert len(tasks.data) >= 8
    np.testing.assert_allclose(found[0], expected[0])
    np.testing.assert_allclose(found[1], expected[1])
    pd.testing.assert_frame_equal(found[2], expected[2])


def test_workers_keep_to_their_share_of_the_cores():
    def threads():
        from threadpoolctl import threadpool_info

        import succpred

        model = succpred.make_succpred()["classifier"].estimator
        pools = {pool["num_threads"] for pool in threadpool_info()}
        return model.n_jobs, pools, succpred.runtime.available_cores()

    found = joblib.Parallel(-1)(joblib.delayed(threads)() for _ in range(2))
    assert found == [(0, {1}, 1)] * 2
