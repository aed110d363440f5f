"""From proteins to a table of scored lysines."""

import copy
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.utils import check_scalar
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController

from succpred.io import ProteinsLike, modification_name, read_proteins
from succpred.known import KnownSites, accession, check_known
from succpred.models._facts import model_facts
from succpred.models._peptide_columns import peptide_columns
from succpred.models._pretrained import load_proteome_model
from succpred.models._proteome import ProteomeModel, checked_abundance
from succpred.models._response import positive_column, scores_and_calls, unwrapped
from succpred.models._thresholds import CalibratedThresholdClassifier
from succpred.runtime import progress
from succpred.sites import as_sites, first_few, site_table

CHUNK_RESIDUES = 250_000
MAX_ROWS_AT_ONCE = 20_000
MAX_THREADS = 3  # each takes memory, and more would wait for Python's lock
WINDOW_FLANK = 15

# Private copies: what the loaders return is the caller's to change.
shipped_model = cache(load_proteome_model)


def predict_sites(
    proteins: ProteinsLike,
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
    proteins : path, mapping, SeqRecords or str
        What `lysine_sites` takes, or one bare sequence.
    top : int, default=None
        Keep only each protein's best few lysines, best first.
    modification : str, default=None
        Succinylation, acetylation, malonylation, crotonylation or ubiquitination. By default that
        of `model`, or succinylation.
    known : KnownSites, default=None
        Published sites, such as `datasets.fetch_known_sites()`. They add the columns of
        `KnownSites.annotate`, and the shipped model of succinylation weighs them in `probability`.
    species : str, default=None
        The proteins' species. With `known`, it tells their own reports from those of an identical
        protein in another species.
    abundance : mapping or Series, default=None
        Parts per million of all protein molecules, by name or accession, for the shipped model of
        succinylation. A protein that it lacks is scored without.
    model : fitted classifier, default=None
        Your own site model, whose scores are then `probability`, or `score` if it has no
        `predict_proba`.
    protein_model : fitted classifier, default=None
        Your own `make_protein_model()`, by which the site model's probabilities are multiplied.
    n_jobs : int, default=None
        Workers to share the proteins. By default the shipped models use up to three threads.

    Returns
    -------
    DataFrame
        A row per lysine:

        - `protein`, `position` (1-based) and `window` (31 residues, padded with `_`);
        - `probability` that a study reports the site;
        - `probability_if_modified`: the same, given that it reports some site of this protein;
        - `rank` by `probability` within the protein;
        - `predicted`: `probability` reaches the threshold, which is in `attrs["threshold"]`;
        - `observable`: its `peptide` has 7 to 30 residues. If not, a low score is no evidence,
          and `other_proteases` names those that would show it;
        - `in_training`: the site model was trained on this protein or a near copy.

        A model without a protein model gives no `probability_if_modified`, and one that does not
        remember its training proteins no `in_training`.

    See Also
    --------
    explain_sites : Why a site scored as it did.
    load_pretrained : The site model alone.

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
    return pd.concat(pieces, ignore_index=True)


def scored_chunks(
    proteins: ProteinsLike, *, n_jobs: int | None = None, **options: Any
) -> Iterator[pd.DataFrame]:
    """Yield the table of `predict_sites`, which has the same options, reading as it goes."""
    scorer = _Scorer(**options)
    chunks = _chunks(proteins, scorer.abundance)
    is_plain = all(given is None for given in (scorer.model, scorer.protein_model, scorer.known))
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


@dataclass
class _Scorer:
    """The checked options of `predict_sites`. A worker loads the shipped models by itself."""

    top: int | None = None
    modification: str | None = None
    known: KnownSites | None = None
    species: str | None = None
    abundance: Any = None
    model: Any = None
    protein_model: Any = None

    def __post_init__(self) -> None:
        if self.top is not None:
            check_scalar(self.top, "top", Integral, min_val=1)
        if self.known is not None:
            check_known(self.known)
        if self.species is not None and self.known is None:
            raise ValueError("species says whose reports are a protein's own, so it needs known.")
        own = [given for given in (self.model, self.protein_model) if given is not None]
        if self.protein_model is not None and not all(hasattr(m, "predict_proba") for m in own):
            raise ValueError("Their probabilities are multiplied: both models need predict_proba.")
        if self.model is not None:
            learned = modification_name(model_facts(self.model).modification)
            if self.modification is not None and modification_name(self.modification) != learned:
                raise ValueError(f"This model predicts {learned}, not {self.modification}.")
            self.modification = learned
        self.modification = "succinylation" if self.modification is None else self.modification
        model = self.whole_model()
        if self.abundance is not None:
            self.abundance = checked_abundance(self.abundance)
            if getattr(model, "evidence_model", None) is None:
                raise ValueError("Only the shipped models of succinylation can use abundance.")

    def whole_model(self) -> Any:
        model = shipped_model(modification=self.modification) if self.model is None else self.model
        if self.protein_model is not None:
            of_sites = getattr(model, "site_model", model)
            threshold = _threshold(of_sites) or 0.5
            return ProteomeModel(of_sites, self.protein_model, threshold=threshold)
        if isinstance(unwrapped(model), ProteomeModel):
            given = {"known": self.known, "abundance": self.abundance}
            model = copy.copy(unwrapped(model))
            vars(model).update({name: v for name, v in given.items() if v is not None})
        return model

    def table(self, proteins: dict[str, str]) -> tuple[int, pd.DataFrame]:
        model, X = self.whole_model(), site_table(proteins)
        of_sites = getattr(model, "site_model", model)
        sites, facts = as_sites(X), model_facts(of_sites)
        starts = range(0, max(len(X), 1), MAX_ROWS_AT_ONCE)
        scores = pd.concat(_scores(model, X.iloc[at : at + MAX_ROWS_AT_ONCE]) for at in starts)
        protein = pd.factorize(X["protein"])[0]
        order = np.lexsort([-scores.iloc[:, 0], protein])
        rank = np.empty(len(X), dtype=int)
        rank[order] = np.arange(len(X)) - np.searchsorted(protein, protein) + 1
        scores.insert(scores.shape[1] - 1, "rank", rank)

        window = pd.array(sites.peptides(WINDOW_FLANK, "_"), dtype=str)
        columns = [X[["protein", "position"]].assign(window=window), scores]
        columns.append(peptide_columns(sites, facts.protease))
        if facts.training:
            columns.append(pd.DataFrame({"in_training": facts.in_training(sites)}))
        if self.known is not None:
            columns.append(self.known.annotate(X, facts.modification, species=self.species))
        table = pd.concat(columns, axis=1)
        if self.top is not None:
            table = table.iloc[order[rank[order] <= self.top]]
        thresholds = {"threshold": _threshold(model)}
        if of_sites is not model:
            thresholds["threshold_if_modified"] = _threshold(of_sites)
        table.attrs = {name: value for name, value in thresholds.items() if value is not None}
        return len(proteins), table


def _scores(model: Any, X: pd.DataFrame) -> pd.DataFrame:
    """Return the columns of scores, and last `predicted`."""
    if isinstance(model, ProteomeModel):
        scores = model.probabilities(X)
        return scores.assign(predicted=scores["probability"] >= model.threshold)
    values, calls = scores_and_calls(model, X) if len(X) else (np.empty(0), np.empty(0, bool))
    column = "probability" if hasattr(model, "predict_proba") else "score"
    return pd.DataFrame({column: values, "predicted": calls}, X.index)


def _threshold(model: Any) -> float | None:
    """Return the probability from which a model calls a site, if it has learned one."""
    model = unwrapped(model)
    if isinstance(model, ProteomeModel):
        return model.threshold
    last = unwrapped(model[-1]) if hasattr(model, "steps") else model
    if not isinstance(last, CalibratedThresholdClassifier):
        return None
    return last.threshold_ if positive_column(model) else 1 - last.threshold_


def _chunks(proteins: ProteinsLike, abundance: dict[str, float] | None) -> Iterator[dict[str, str]]:
    chunk: dict[str, str] = {}
    size, is_matched = 0, False
    for name, sequence in read_proteins(proteins):
        if size >= CHUNK_RESIDUES:
            yield chunk
            chunk, size = {}, 0
        chunk[name] = sequence
        size += len(sequence)
        is_matched = (
            is_matched or abundance is None or name in abundance or accession(name) in abundance
        )
    if abundance is not None and not is_matched:
        raise ValueError(
            f"abundance has none of these proteins. It names {first_few(list(abundance))}, "
            f"and they are called {first_few(list(chunk))}."
        )
    yield chunk
