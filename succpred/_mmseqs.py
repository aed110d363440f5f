"""Homology search with MMseqs2."""

import hashlib
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from succpred.runtime import available_cores, cache_home, run_program, written_whole

MAX_E_VALUE = 1e-3
MIN_COVERAGE = 0.5  # of the shorter protein


def homologous_pairs(queries: Sequence[str], targets: Sequence[str], identity: float) -> np.ndarray:
    """Return the (query, target) index pairs whose sequence identity is at least `identity`."""
    if not 0 < identity <= 1:
        raise ValueError(
            f"identity must be a fraction above 0 and up to 1, such as 0.3; got {identity}."
        )
    # Sort and deduplicate, so that neither the hits nor the cache key depend on the order.
    (query, distinct_queries), (target, distinct_targets) = (
        pd.factorize(np.array(sequences, dtype=object), sort=True)
        for sequences in (queries, targets)
    )
    hits = _cached_search(distinct_queries.tolist(), distinct_targets.tolist(), float(identity))
    pairs = pd.DataFrame(hits, columns=["query", "target"])
    for column, copy_of in {"query": query, "target": target}.items():
        pairs = pairs.merge(pd.DataFrame({column: copy_of, f"{column} row": range(len(copy_of))}))
    return pairs[["query row", "target row"]].to_numpy(dtype=np.intp)


def _cached_search(queries: list[str], targets: list[str], identity: float) -> np.ndarray:
    request = repr((queries, targets, identity, MAX_E_VALUE, MIN_COVERAGE))
    path = cache_home() / "homologues" / f"{hashlib.sha256(request.encode()).hexdigest()}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    hits = _search(queries, targets, identity)
    with suppress(OSError):  # a cache that cannot be written only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(path) as file:
            np.save(file, hits)
    return hits


def _search(queries: list[str], targets: list[str], identity: float) -> np.ndarray:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, sequences in {"queries": queries, "targets": targets}.items():
            records = (f">{number}\n{sequence}\n" for number, sequence in enumerate(sequences))
            (folder / f"{file}.fasta").write_text("".join(records))
        run_program(
            "mmseqs", "easy-search", "queries.fasta", "targets.fasta", "hits.tsv", "scratch",
            "--dbtype", 1, "-s", 7.5, "-e", MAX_E_VALUE, "--max-seqs", max(len(targets), 300),
            "--min-seq-id", identity, "--alignment-mode", 3, "--threads", available_cores(),
            "--format-output", "query,target,qcov,tcov",
            folder=folder,
        )  # fmt: skip
        hits = np.array((folder / "hits.tsv").read_text().split(), dtype=float).reshape(-1, 4)
    aligned = hits[hits[:, 2:].max(axis=1) >= MIN_COVERAGE, :2]
    # A short or low-complexity protein can fail to align even with an identical sequence.
    place = {sequence: number for number, sequence in enumerate(targets)}
    copies = [(number, place[query]) for number, query in enumerate(queries) if query in place]
    return np.vstack([aligned, np.reshape(copies, (-1, 2))]).astype(np.int32)
