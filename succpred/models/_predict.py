"""From proteins to a table of scored lysines, chunk by chunk."""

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
MAX_THREADS = 3  # each takes memory, and more would wait for Python's lock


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
    """Score every lysine of some proteins, by default with the shipped models.

    Parameters
    ----------
    proteins : path, mapping, SeqRecords, str or site table
        What `lysine_sites` takes, or one bare sequence. Of a site table, the rows are scored in
        their order and keep their index, and `model` can read any further columns.
    top : int, default=None
        Keep only each protein's best few lysines, best first.
    modification : str, default=None
        Succinylation, acetylation, malonylation, crotonylation or ubiquitination. By default that
        of `model`, or succinylation.
    known : KnownSites, default=None
        Published sites, such as `datasets.fetch_known_sites()`. They add the columns of
        `KnownSites.annotate` and `published_until`, the year of the newest source for the protein's
        species. The shipped model of succinylation weighs them in both probabilities.
    species : str, default=None
        The proteins' species, by default as their FASTA headers say. With `known`, it tells their
        own reports from those of an identical protein in another species.
    abundance : mapping or Series, default=None
        Parts per million of all protein molecules, by name or accession, for the shipped model of
        succinylation. A protein that it lacks is scored without.
    model : fitted classifier, default=None
        Your own site model, whose score is then `probability_if_modified`, or a `ProteomeModel`.
    protein_model : fitted classifier, default=None
        Your own `make_protein_model()`, by which the site model's probabilities are multiplied. By
        default the shipped one of the site model's modification.
    n_jobs : int, default=None
        Workers to share the proteins. By default the shipped models use up to three threads.

    Returns
    -------
    DataFrame
        A row per lysine:

        - `protein`, `position` (1-based) and `window` (31 residues, padded with `_`);
        - `probability` that a study reports the site, which includes the chance that the protein
          is modified at all;
        - `probability_if_modified`: the site model's own score, which is the same chance given
          that the study reports some site of this protein;
        - `rank` by those scores within the protein;
        - `predicted` and `predicted_if_modified`: whether each reaches its threshold. Those are in
          `attrs["threshold"]` and `attrs["threshold_if_modified"]`;
        - `modification`: what is predicted;
        - `observable`: its `peptide` has 7 to 30 residues. If not, a low score is no evidence,
          and `other_proteases` names those that would show it;
        - `protein_length`;
        - `in_training`: the site model was trained on this protein or a near-duplicate. A model
          that does not remember its training proteins has no such column.

        With no protein model there is no `probability` or `predicted`, and a warning says how to
        get them. A model with no `predict_proba` has a `score` in place of both probabilities.
        A single model that was fitted on a whole proteome gives `probability` and `predicted`.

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
    """Yield the table of `predict_sites`, which has the same options, reading as it goes."""
    scorer = Scorer(**options)
    if scorer.why_no_probability:
        warnings.warn(scorer.why_no_probability, stacklevel=2)
    chunks = _chunks(proteins, scorer.abundance)
    is_plain = all(given is None for given in (scorer.model, scorer.protein_model))
    if is_plain and n_jobs is None and effective_n_jobs(None) == 1:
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
    """Use BLAS's cores for whole chunks: the network's products are too small to share well."""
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
    """Yield a site table whole, or else proteins by name, and tell which abundances went unused."""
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
            f"abundance has none of these proteins. It names {first_few(unused)}, "
            f"and they are called {first_few(names)}."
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
