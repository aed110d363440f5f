"""Real evolutionary profiles, from PSI-BLAST."""

import os
import tempfile
import warnings
from collections.abc import Sequence
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from Bio.Align import substitution_matrices
from sklearn.base import BaseEstimator
from sklearn.utils._param_validation import Interval

from succpred.profiles._base import checked_request
from succpred.profiles._blast_database import BlastDatabase, blast_database
from succpred.profiles._cache import Tracks, cached_on_disk
from succpred.profiles._pssm import parse_pssm, pssm_tracks
from succpred.runtime import available_cores, run_program
from succpred.sites import AMINO_ACIDS


class PsiBlast(BaseEstimator):
    """Compute evolutionary profiles with `psiblast`, for the `pssm` and `frequency` tracks.

    The results are saved in the disk cache. A protein with no hit gets the BLOSUM62 rows that
    PSI-BLAST starts from, and a warning gives the number of such proteins. The usage reports that
    BLAST+ normally sends to NCBI are turned off.

    Read more in the [user guide](../profiles.md#run-psi-blast).

    Parameters
    ----------
    database : str or path
        A protein BLAST database, or a FASTA file (plain or gzipped), which is indexed once.
    iterations : int, default=3
        The `-num_iterations` of `psiblast`, as papers report it. PSI-BLAST saves the profile that
        its last round searched with, so the profile is built from `iterations - 1` searches. The
        first round has no profile, so 1 gives the same result as 2.
    evalue : float, default=0.001
        The E-value below which a hit is included in the profile.
    n_jobs : int, default=None
        The number of proteins to search at once. None means one per core or, inside a joblib or
        Dask worker, one per core of that worker's share.

    Examples
    --------
    >>> blast = PsiBlast("uniprot_sprot.fasta.gz")
    >>> blast.get(["MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEG"], "pssm")[0].shape  # doctest: +SKIP
    (35, 20)
    """

    _parameter_constraints: ClassVar = {
        "database": [str, os.PathLike],
        "iterations": [Interval(Integral, 1, None, closed="left")],
        "evalue": [Interval(Real, 0, None, closed="neither")],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        database: str | os.PathLike[str],
        *,
        iterations: int = 3,
        evalue: float = 0.001,
        n_jobs: int | None = None,
    ) -> None:
        self.database = database
        self.iterations = iterations
        self.evalue = evalue
        self.n_jobs = n_jobs

    def get(self, sequences: Sequence[str], track: str) -> list[np.ndarray]:
        """Return one track for each sequence.

        Parameters
        ----------
        sequences : list of str
            The protein or peptide sequences.
        track : str
            The name of the track, such as "pssm".

        Returns
        -------
        list of ndarray
            For each sequence, an array with one row per residue: of shape (length, n_columns), or
            (length,) for a track with one value per residue.
        """
        sequences = checked_request(self, sequences, track, offered=("pssm", "frequency"))
        self._validate_params()
        database = blast_database(self.database)
        key = f"psiblast {database.identity} {self.iterations} {float(self.evalue)}"
        search = partial(self._search, database)
        found = dict(cached_on_disk(sequences, key, search, self.n_jobs or available_cores()))
        if without_hit := [sequence for sequence, tracks in found.items() if not tracks["hit"]]:
            warnings.warn(
                f"{len(without_hit):,} of {len(found):,} proteins had no hit in "
                f"{self.database}, so their profiles are BLOSUM62 rows.",
                stacklevel=2,
            )
        return [found[sequence][track] for sequence in sequences]

    def pinned(self) -> Self:
        """Check the parameters when an encoder is fitted.

        Returns
        -------
        self
            The source that the fitted encoder stores.
        """
        self._validate_params()
        if self.iterations == 1:
            warnings.warn(
                "iterations=1 gives the same profiles as iterations=2, because PSI-BLAST builds "
                "its first profile for its second round. Compare 2 with 3 or more.",
                stacklevel=2,
            )
        return self

    def _search(self, database: BlastDatabase, sequence: str) -> Tracks:
        # One query per run: psiblast saves only the last query's PSSM, and none if there is no hit.
        with tempfile.TemporaryDirectory() as folder:
            query, pssm = Path(folder, "query.fasta"), Path(folder, "query.pssm")
            query.write_text(f">query\n{sequence}\n")
            run_program(
                "psiblast", "-query", query, "-db", database.name, "-out", os.devnull,
                "-outfmt", 6, "-out_ascii_pssm", pssm, "-num_iterations", self.iterations,
                "-evalue", self.evalue, "-inclusion_ethresh", self.evalue,
                *["-save_pssm_after_last_round"] * (self.iterations == 1),
                folder=database.folder,
            )  # fmt: skip
            hit = pssm.exists() and pssm.stat().st_size > 0
            tracks = parse_pssm(pssm.read_text()).tracks if hit else blosum_tracks(sequence)
        return {**tracks, "hit": np.array(hit)}


def blosum_tracks(sequence: str) -> Tracks:
    """Return the PSSM tracks that BLOSUM62 alone implies."""
    matrix = substitution_matrices.load("BLOSUM62")
    places = {residue: place for place, residue in enumerate(matrix.alphabet)}
    rows = [places.get(residue, places["X"]) for residue in sequence]
    log_odds = np.array(matrix)[np.ix_(rows, [places[residue] for residue in AMINO_ACIDS])]
    return pssm_tracks(log_odds, np.zeros_like(log_odds))
