"""Small stand-ins and builders that many tests share."""

import os
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from skopt.space import Integer

import succpred as sp

ALPHABET = "ARNDCQEGHILKMFPSTWYV"
ROOT = Path(__file__).parents[1]


def require(present, what):
    """Skip without `what`, except in CI, where everything must run."""
    if not present:
        (pytest.fail if os.environ.get("SUCCPRED_TEST_ALL") else pytest.skip)(f"needs {what}")


def require_program(name):
    require(shutil.which(name), name)


def real_data(name):
    path = sp.datasets.data_home() / name
    require(path.exists(), f"{name} under $SUCCPRED_DATA")
    return path


def random_protein(length, seed=0):
    return "".join(np.random.default_rng(seed).choice(list(ALPHABET), length))


def mutated(sequence, share, seed=0):
    rng = np.random.default_rng(seed)
    return "".join(rng.choice(list(ALPHABET)) if rng.random() < share else a for a in sequence)


class TinySource:
    """Arbitrary tracks that depend on the whole sequence, and on nothing else."""

    def get(self, sequences, track):
        shape = {"pssm": (20,), "frequency": (20,), "ss3": (3,)}.get(track, ())
        seeds = [zlib.crc32((track + sequence).encode()) for sequence in sequences]
        return [
            np.random.RandomState(seed).rand(len(sequence), *shape).astype(np.float32)
            for seed, sequence in zip(seeds, sequences, strict=True)
        ]


def few_trees(count=8):
    return LGBMClassifier(n_estimators=count, min_child_samples=5, n_jobs=1, verbose=-1)


def small_success(**options):
    return sp.make_success(**{"flank": 2, "cv": 2, **options})


def small_ifs(**options):
    search = {"n_iter": 2, "search_space": {"num_leaves": Integer(3, 9)}, "classifier": few_trees()}
    model = sp.make_ifs_lightgbm(**{"flank": 2, "cv": 2, **search, **options})
    return model.set_params(select__ranker=few_trees(), select__search=[8, 40])


def small_succpred(**options):
    return sp.make_succpred(**{"classifier": few_trees(30), "cv": 2, **options})
