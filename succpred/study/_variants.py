"""Predicting how amino acid substitutions change the scores of nearby lysines.

A substitution can change a score in two ways: by adding or removing a cleavage site, which changes
the lysine's peptide, or by changing its sequence context. To separate them, the model scores all
the residues that give the same cleavage sites as the old residue, and all those that give the same
as the new one. Averaging within each group removes the effect of the particular residue, so the
difference between the two means is the effect of cleavage (`from_cuts`). The rest of the change is
`from_neighbours`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from Bio.Data.IUPACData import protein_letters_3to1

from succpred.models import Scorer
from succpred.names import NameIndex
from succpred.runtime import progress
from succpred.sequences import ProteinsLike, read_proteins
from succpred.sites import AMINO_ACIDS, Sites, first_few, protease_named, site_peptides, site_table

NEAR = 10
_NEGLIGIBLE = 0.1  # a change below this fraction of the score is not attributed to cleavage
_BATCH_RESIDUES = 4_000_000
_SUBSTITUTION = re.compile(r"(?i)(?:p\.)?\(?([a-z]{3}|[a-z])(\d{1,9})([a-z]{3}|[a-z])\)?")
_ALLELE = re.compile(r"(?:p\.)?\[([^\[\]]+)\]")  # HGVS's p.[Lys381Arg;Lys382Arg]
_CLEAVAGE_NOTE = (
    "A cleavage site changes, which affects whether the peptide is detected. The lysine may be "
    "modified as much as before."
)
_NOTES = {
    "lysine lost": "The lysine is replaced, so it cannot be modified.",
    "lysine gained": "The variant adds this lysine, which is scored like any other.",
    "harder to see": _CLEAVAGE_NOTE,
    "easier to see": _CLEAVAGE_NOTE,
    "other neighbours": "Weak evidence: neighbouring residues alone predict modification poorly.",
}
_KNOWN_SITES_NOTE = (
    " Any substitution also makes the sequence less similar to published sites, which lowers the "
    "score."
)
_PREDICTIONS = ["predicted", "predicted_if_modified"]
_COLUMNS = {
    "protein": str,
    "variant": str,
    "position": int,
    "modification": str,
    "lysine": str,
    "score_before": float,
    "score_after": float,
    "predicted_before": bool,
    "predicted_after": bool,
    "predicted_if_modified_before": bool,
    "predicted_if_modified_after": bool,
    "cause": str,
    "from_cuts": float,
    "from_neighbours": float,
    "peptide_before": str,
    "peptide_after": str,
    "observable_before": bool,
    "observable_after": bool,
    "note": str,
}


@dataclass(frozen=True)
class _Substitution:
    sequence: str  # with the variant's earlier substitutions already made
    position: int
    new: str

    @property
    def old(self) -> str:
        return self.sequence[self.position - 1]

    def with_residue(self, residue: str) -> str:
        return self.sequence[: self.position - 1] + residue + self.sequence[self.position :]


@dataclass(frozen=True)
class _Variant:
    protein: str
    steps: tuple[_Substitution, ...]  # in order of position

    @property
    def name(self) -> str:
        return "/".join(f"{step.old}{step.position}{step.new}" for step in self.steps)

    @cached_property
    def before_and_after(self) -> list[str]:
        return [self.steps[0].sequence, self.steps[-1].with_residue(self.steps[-1].new)]


# A lysine's score and predictions, keyed by protein name, whole sequence and position.
_Scores = dict[tuple[str, str, int], tuple[Any, ...]]


def variant_effects(proteins: ProteinsLike, variants: Any, **options: Any) -> pd.DataFrame:
    """List the lysines that each variant removes, adds or lies near, and why scores change.

    A score is the probability that a study reports the site. It therefore falls when the loss of a
    cleavage site makes the lysine's peptide too long to detect, even though the lysine may be
    modified as much as before.

    Read more in the [user guide](../protein.md#see-what-a-variant-changes).

    Parameters
    ----------
    proteins : path, mapping, SeqRecords or str
        The reference sequences, in any form that `lysine_sites` accepts.
    variants : str, list of str, mapping or DataFrame
        Substitutions such as "R378H" or "p.Arg378His". Each item is applied separately; write a
        multiple mutant as "K381R/K382R". With several proteins, give a mapping from each name,
        accession or entry name to its variants, or a table with the columns `protein` and
        `variant`. A reference residue that does not match the sequence raises an error.
    **options : keyword arguments
        Scoring options of `predict_sites`, such as `model`, `known` and `abundance`.

    Returns
    -------
    DataFrame
        One row per variant and affected lysine:

        - `protein`, `variant`, the lysine's `position`, and the `modification`;
        - `lysine`: "lost", "gained", or "near" if it is within 10 residues or its peptide changes;
        - `score_before` and `score_after`, missing where there is no lysine. The score is the site
          model's, which is `probability_if_modified` in `predict_sites`;
        - `predicted` and `predicted_if_modified`, each with the suffixes `_before` and `_after`:
          the predictions of `predict_sites`, if the model gives them;
        - `cause`: "lysine lost", "lysine gained", "harder to see", "easier to see" or "other
          neighbours", and a `note` on what that means;
        - `from_cuts` and `from_neighbours`: for a near lysine, the parts of the change in score
          that are due to cleavage sites and to the rest of the sequence context;
        - `peptide_before`, `peptide_after`, `observable_before` and `observable_after`.

    Examples
    --------
    >>> protein = "MSVIKMTDLDLAGKRVFIRADLNVPVKDGKVTSDARIRASLPTIELALKQGAK"
    >>> variant_effects(protein, "R19H").set_index("position")["peptide_after"][27]
    'VFIHADLNVPVKDGK'
    """
    sequences, scorer = dict(read_proteins(proteins)), Scorer(top=None, **options)
    if scorer.abundance and not any(map(scorer.abundance.names.find, sequences)):
        raise ValueError(f"abundance has none of these proteins: {first_few(list(sequences))}.")
    protease, parsed, rows = scorer.facts.protease, _parse_variants(sequences, variants), []
    for batch in progress(_batches(parsed, protease), "Variants"):
        lysines = [(variant, _affected_lysines(variant, protease)) for variant in batch]
        scores = _scores(lysines, scorer, protease)
        rows += [
            _row(variant, position, peptides, scores, protease)
            for variant, affected in lysines
            for position, peptides in affected.items()
        ]
    absent = [name for name in _PREDICTIONS if name not in scorer.scores(site_table({}))]
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).assign(modification=scorer.modification)
    table = table.astype(_COLUMNS).drop(
        columns=[f"{name}_{when}" for name in absent for when in ("before", "after")]
    )
    if scorer.known is not None and scorer.weighs_evidence:
        table.loc[table["lysine"] == "near", "note"] += _KNOWN_SITES_NOTE
    return table


def _parse_variants(sequences: dict[str, str], variants: Any) -> list[_Variant]:
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(variants, pd.DataFrame):
        if not {"protein", "variant"} <= set(variants.columns):
            raise ValueError("A table of variants needs the columns protein and variant.")
        pairs = zip(variants["protein"], variants["variant"], strict=True)
    elif isinstance(variants, Mapping):
        pairs = variants.items()
    elif len(sequences) == 1:
        pairs = [(next(iter(sequences)), variants)]
    else:
        raise ValueError(
            f"There are {len(sequences):,} proteins, so name the protein of each variant, as in "
            f"{{{next(iter(sequences))!r}: ['R378H']}}."
        )
    names, parsed = NameIndex(sequences), []
    for given, texts in pairs:
        if (name := names.find(str(given).strip())) is None:
            raise ValueError(f"{given} is not among the proteins: {first_few(list(sequences))}.")
        texts = texts if pd.api.types.is_list_like(texts) else [texts]
        parsed += [_parse_variant(name, sequences[name], str(text).strip()) for text in texts]
    return parsed


def _parse_variant(protein: str, sequence: str, text: str) -> _Variant:
    allele = _ALLELE.fullmatch(text)
    parts = allele[1].split(";") if allele else re.split("[/+]", text)
    changes = sorted(_parse_substitution(protein, sequence, part.strip() or text) for part in parts)
    if len(dict(changes)) < len(changes):
        raise ValueError(f"{text} changes one residue twice. List alternatives separately.")
    steps = []
    for position, new in changes:
        steps.append(_Substitution(sequence, position, new))
        sequence = steps[-1].with_residue(new)
    return _Variant(protein, tuple(steps))


def _parse_substitution(protein: str, sequence: str, text: str) -> tuple[int, str]:
    """Check one substitution against the sequence, and return its position and new residue."""
    found = _SUBSTITUTION.fullmatch(text)
    codes = (found[1], found[3]) if found else ("", "")
    old, new = (protein_letters_3to1.get(code.title(), code.upper()) for code in codes)
    if not found or not {old, new} <= set(AMINO_ACIDS) or old == new:
        raise ValueError(
            f"{text!r} is not a change of one residue to another, such as R378H or p.Arg378His. "
            "Write a multiple mutant as K381R/K382R. For any other change, score the changed "
            "sequence with predict_sites."
        )
    position = int(found[2])
    if not 1 <= position <= len(sequence):
        raise ValueError(f"{text}: the positions of {protein} run from 1 to {len(sequence):,}.")
    if (actual := sequence[position - 1]) != old:
        hint = "Check the isoform and the numbering"
        if sequence[position : position + 1] == old:
            hint += (
                f": residue {position + 1} is {old}, so your numbering may leave out the first "
                "methionine"
            )
        raise ValueError(f"{text}: residue {position} of {protein} is {actual}, not {old}. {hint}.")
    return position, new


def _batches(variants: list[_Variant], protease: str) -> list[list[_Variant]]:
    """Group the variants so that the sequences scored together have a bounded total length."""
    batches: list[list[_Variant]] = [[]]
    size = 0
    for variant in variants:
        if size >= _BATCH_RESIDUES:
            batches.append([])
            size = 0
        batches[-1].append(variant)
        size += sum(map(len, _sequences_to_score(variant, protease)))
    return batches


def _affected_lysines(variant: _Variant, protease: str) -> dict[int, Any]:
    """Map each affected lysine's position to its (peptide, is observable), before and after."""
    sites = Sites.every_lysine(variant.before_and_after)
    peptides, position = site_peptides(sites, protease), sites.before + 1
    changed = np.array([[step.position] for step in variant.steps])
    place = sites.starts[sites.owner] + changed - 1
    # A peptide can change only if it contains or adjoins a substitution, in either sequence.
    touches = ((peptides.start - 1 <= place) & (place <= peptides.end)).any(axis=0)
    is_near = (abs(position - changed) <= NEAR).any(axis=0)
    found: dict[int, Any] = {}
    observable, near = peptides.observable, set(position[is_near].tolist())
    for row in np.flatnonzero(np.isin(position, position[is_near | touches])):
        pair = found.setdefault(int(position[row]), [("", False)] * 2)
        pair[sites.owner[row]] = (
            sites.text[peptides.start[row] : peptides.end[row]],
            observable[row],
        )
    return {at: pair for at, pair in sorted(found.items()) if at in near or pair[0] != pair[1]}


def _cleavage_equivalents(step: _Substitution, protease: str) -> tuple[str, str]:
    """Return the residues that give the same cleavage sites as the old one, and as the new one.

    Both strings are empty if the substitution changes no cleavage site.
    """
    place = step.position - 1
    left, right = step.sequence[place - 1 : place], step.sequence[place + 1 : place + 2]
    cuts = _cleavage_by_residue(left, right, protease)
    if cuts[step.old] == cuts[step.new]:
        return "", ""
    old, new = ([a for a in cuts if cuts[a] == cuts[b]] for b in (step.old, step.new))
    return "".join(old), "".join(new)


@cache
def _cleavage_by_residue(left: str, right: str, protease: str) -> dict[str, tuple[bool, bool]]:
    """For each residue put between these two, return whether cleavage occurs before and after."""
    rule = protease_named(protease)

    def is_cut(a: str, b: str) -> bool:
        return bool(a and b) and (
            (a in rule.after and b not in rule.unless_before) or b in rule.before
        )

    return {residue: (is_cut(left, residue), is_cut(residue, right)) for residue in AMINO_ACIDS}


def _sequences_to_score(variant: _Variant, protease: str) -> list[str]:
    """List the sequences to score: reference, variant, and those needed for `from_cuts`."""
    return variant.before_and_after + [
        step.with_residue(residue)
        for step in variant.steps
        for residue in "".join(_cleavage_equivalents(step, protease))
    ]


def _scores(lysines: list[tuple[_Variant, Any]], scorer: Scorer, protease: str) -> _Scores:
    """Score and classify the affected lysines in all of each variant's sequences."""
    rows = dict.fromkeys(
        (variant.protein, sequence, position)
        for variant, positions in lysines
        for sequence in _sequences_to_score(variant, protease)
        for position in positions
        if sequence[position - 1] == "K"
    )
    if not rows:
        return {}
    X = pd.DataFrame(list(rows), columns=["protein", "sequence", "position"], dtype=object)
    scores = scorer.scores(X)
    column = scores.filter(["probability_if_modified", "probability", "score"]).columns[0]
    scores = scores.reindex(columns=[column, *_PREDICTIONS], fill_value=False)
    return dict(zip(rows, scores.itertuples(index=False), strict=True))


def _from_cuts(variant: _Variant, position: int, scores: _Scores, protease: str) -> float:
    """Sum, over the substitutions, the change in a lysine's score that is due to cleavage."""
    total = 0.0
    for step in variant.steps:
        if all(alike := _cleavage_equivalents(step, protease)):
            like_old, like_new = (
                np.mean([scores[variant.protein, step.with_residue(a), position][0] for a in kind])
                for kind in alike
            )
            total += like_new - like_old
    return total


def _row(
    variant: _Variant, position: int, peptides: Any, scores: _Scores, protease: str
) -> dict[str, Any]:
    (old, *old_predictions), (new, *new_predictions) = (
        scores.get((variant.protein, sequence, position), (np.nan, False, False))
        for sequence in variant.before_and_after
    )
    (old_peptide, was_observable), (new_peptide, is_observable) = peptides
    if not (old_peptide and new_peptide):
        lysine, from_cuts = "lost" if old_peptide else "gained", np.nan
        cause = f"lysine {lysine}"
    else:
        from_cuts = _from_cuts(variant, position, scores, protease)
        lysine, cause = "near", "other neighbours"
        if was_observable != is_observable:
            cause = "easier to see" if is_observable else "harder to see"
        elif abs(from_cuts) > max(abs(new - old - from_cuts), _NEGLIGIBLE * abs(old)):
            cause = "easier to see" if from_cuts > 0 else "harder to see"
    row = {
        "protein": variant.protein,
        "variant": variant.name,
        "position": position,
        "lysine": lysine,
        "cause": cause,
        "from_cuts": from_cuts,
        "from_neighbours": new - old - from_cuts,
        "note": _NOTES[cause],
    }
    names = ["score", *_PREDICTIONS, "peptide", "observable"]
    states = {
        "before": [old, *old_predictions, old_peptide, was_observable],
        "after": [new, *new_predictions, new_peptide, is_observable],
    }
    for when, values in states.items():
        row |= {f"{name}_{when}": value for name, value in zip(names, values, strict=True)}
    return row
