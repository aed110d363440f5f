"""Scoring every lysine of some proteins, one chunk of proteins at a time."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd
from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from succpred.known import KnownSites
from succpred.models._evidence import Abundances
from succpred.models._scorer import Proteins, Scorer
from succpred.runtime import progress
from succpred.sequences import ProteinsLike, read_records
from succpred.sites import as_frame, first_few, is_table

CHUNK_RESIDUES = 250_000
MAX_THREADS = 3  # each needs memory, and more would mostly wait for the global interpreter lock


def predict_sites(
    proteins: ProteinsLike | pd.DataFrame,
    *,
    top: int | None = None,
    modification: str | None = None,
    known: KnownSites | None = None,
    species: str | None = None,
    abundance: Mapping[str, float] | pd.Series | None = None,
    model: Any = None,
    protein_model: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Score every lysine of some proteins, by default with the pretrained models.

    Read more in the [user guide](../predicting.md).

    Parameters
    ----------
    proteins : path, mapping, SeqRecords, str or site table
        Anything that `lysine_sites` accepts, or a single sequence. For a site table, only its rows
        are scored. They keep their order and index, and `model` can read any extra columns.
    top : int, default=None
        Keep only this many of each protein's highest-scoring lysines, best first.
    modification : str, default=None
        Succinylation, acetylation, malonylation, crotonylation or ubiquitination. By default the
        modification of `model`, or succinylation if there is no `model`.
    known : KnownSites, default=None
        Published sites, such as `datasets.fetch_known_sites()`. The table then gains the columns of
        `KnownSites.annotate`, and `published_until`: the year of the newest source for the
        protein's species. The pretrained model of succinylation also uses them as evidence in both
        probabilities.
    species : str, default=None
        The proteins' species, by default read from their FASTA headers. It requires `known`, and
        separates the published reports on these proteins from those on identical proteins in other
        species.
    abundance : mapping or Series, default=None
        Each protein's abundance in parts per million of all protein molecules, by name or
        accession. The pretrained model of succinylation uses it as evidence. A protein that is not
        listed is scored without an abundance.
    model : fitted classifier, default=None
        Your own site model, whose score becomes `probability_if_modified`, or a `ProteomeModel`.
    protein_model : fitted classifier, default=None
        Your own fitted `make_protein_model()`, whose probabilities multiply the site model's. By
        default the pretrained protein model of the same modification.
    n_jobs : int, default=None
        The number of chunks of proteins to score in parallel. By default the pretrained models use
        up to three threads.

    Returns
    -------
    DataFrame
        One row for each lysine, with these columns:

        - `protein`, `position` (from 1) and `window` (31 residues, padded with `_`).
        - `probability`: the probability that a study reports this site. It includes the probability
          that the protein is modified at all.
        - `probability_if_modified`: the site model's own score. It is the same probability, given
          that the study reports at least one site in this protein.
        - `rank`: the lysine's rank within its protein, with 1 for the highest score.
        - `predicted` and `predicted_if_modified`: whether each probability reaches its decision
          threshold. The thresholds are in `attrs["threshold"]` and
          `attrs["threshold_if_modified"]`.
        - `modification`: the modification that is predicted.
        - `observable`: whether the lysine's `peptide` has 7 to 30 residues, so that mass
          spectrometry is likely to detect it. If not, a low score does not mean that the lysine is
          unmodified, and `other_proteases` lists the proteases that would make it observable.
        - `protein_length`: the number of residues.
        - `in_training`: whether the site model was trained on this protein or a near-duplicate.
          The column is absent if the model has no record of its training proteins.

        If there is no protein model, `probability` and `predicted` are absent, and a warning says
        how to get them. A model with no `predict_proba` gives a column `score` in place of both
        probabilities. A single model that was fitted on a whole proteome gives only `probability`
        and `predicted`, and not their `_if_modified` versions.

    Notes
    -----
    Give each protein as its native precursor, as UniProt has it. The scores use the composition
    of the whole protein and of its N terminus, so a tag or a missing transit peptide changes them.

    Examples
    --------
    >>> sites = predict_sites("MSVIKMTDLDLAGKRVFIRADLNVPVKDGKVTSDARIRASLPTIELALKQGAK", top=2)
    >>> sites["rank"].tolist()
    [1, 2]
    """
    pieces = scored_chunks(
        proteins,
        top=top,
        modification=modification,
        known=known,
        species=species,
        abundance=abundance,
        model=model,
        protein_model=protein_model,
        n_jobs=n_jobs,
    )
    table = pd.concat(pieces, ignore_index=not is_table(proteins))
    if known is not None and table["published_until"].notna().any():
        table.attrs["published_until"] = int(table["published_until"].min())
    return table


def scored_chunks(
    proteins: ProteinsLike, *, n_jobs: int | None = None, **options: Any
) -> Iterator[pd.DataFrame]:
    """Yield the table of `predict_sites`, given its options, in chunks as the proteins are read."""
    scorer = Scorer(**options)
    if scorer.why_no_probability:
        warnings.warn(scorer.why_no_probability, stacklevel=2)
    chunks = _chunks(proteins, scorer.abundance)
    is_pretrained = all(given is None for given in (scorer.model, scorer.protein_model))
    if is_pretrained and n_jobs is None and effective_n_jobs(None) == 1:
        tables = _in_threads(scorer.table, chunks)
    else:
        # Each process would need its own copy and index of the known sites.
        sharing = None if scorer.known is None else "sharedmem"
        workers = Parallel(n_jobs, return_as="generator", batch_size=1, require=sharing)
        tables = workers(delayed(scorer.table)(chunk) for chunk in chunks)
    with progress(None, "Scoring", unit=" proteins", delay=0.5) as bar:
        for count, table in tables:
            bar.update(count)
            yield table


def _in_threads(score: Callable[[Any], Any], chunks: Iterator[Any]) -> Iterator[Any]:
    """Score several chunks at once, with one BLAS thread each.

    The network's matrix products are too small to gain much from BLAS's own threads.
    """
    pools = ThreadpoolController()
    allowed = min((pool["num_threads"] for pool in pools.info()), default=1)
    while batch := list(islice(chunks, min(allowed, MAX_THREADS))):
        if len(batch) == 1:
            yield score(batch[0])
            continue
        # Threads can disturb the warning filters, so nothing is read or yielded while they run.
        with (
            warnings.catch_warnings(),
            pools.limit(limits=1),
            ThreadPoolExecutor(len(batch), initializer=partial(pools.limit, limits=1)) as threads,
        ):
            tables = list(threads.map(score, batch))
        yield from tables


def _chunks(proteins: Any, abundances: Abundances | None) -> Iterator[Any]:
    """Yield a site table whole, or sequences in chunks. Then report any unused abundances."""
    used, names = set[str | None](), list[str]()
    chunks: Any = [as_frame(proteins)] if is_table(proteins) else _batched(proteins)
    for chunk in chunks:
        if abundances is not None:
            names = list(
                map(str, chunk["protein"].unique() if is_table(chunk) else chunk.sequences)
            )
            used.update(map(abundances.names.find, names))
        yield chunk
    if abundances is None or not (unused := [name for name in abundances.ppm if name not in used]):
        return
    if len(unused) == len(abundances.ppm):
        raise ValueError(
            f"abundance has none of these proteins. It lists {first_few(unused)}, "
            f"but the proteins are named {first_few(names)}."
        )
    count = f"{len(unused):,} of {len(abundances.ppm):,}"
    warnings.warn(f"{count} abundances match no protein: {first_few(unused)}.", stacklevel=2)


def _batched(proteins: ProteinsLike) -> Iterator[Proteins]:
    chunk, size = Proteins({}, {}), 0
    for name, sequence, header in read_records(proteins):
        if size >= CHUNK_RESIDUES:
            yield chunk
            chunk, size = Proteins({}, {}), 0
        chunk.sequences[name], chunk.headers[name] = sequence, header
        size += len(sequence)
    yield chunk
