"""What a substitution does to the lysines around it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from Bio.Data.IUPACData import protein_letters_3to1

from succpred.models import Scorer
from succpred.names import NameIndex
from succpred.runtime import progress
from succpred.sequences import ProteinsLike, read_proteins
from succpred.sites import AMINO_ACIDS, Sites, first_few, protease_named, site_peptides

NEAR = 10
_NEGLIGIBLE = 0.1  # of the score
_BATCH_RESIDUES = 4_000_000
_SUBSTITUTION = re.compile(
    r"(?:p\.)?\(?([a-z]{3}|[a-z])(\d{1,9})([a-z]{3}|[a-z])\)?", re.IGNORECASE
)
_NOTES = {
    "lysine lost": "There is no lysine left to modify.",
    "lysine gained": "A new lysine, scored like any other.",
    "harder to see": "The protease cuts elsewhere. The lysine may be as modified as before.",
    "easier to see": "The protease cuts elsewhere. The lysine may be as modified as before.",
    "other neighbours": "Weak evidence: neighbours alone barely predict modification.",
}
_LESS_LIKE_REPORTS = " Any change also lowers the likeness to published sites, and so the score."
_COLUMNS = {
    "protein": str,
    "variant": str,
    "position": int,
    "lysine": str,
    "score_before": float,
    "score_after": float,
    "predicted_before": bool,
    "predicted_after": bool,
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
class _Variant:
    protein: str
    sequence: str
    position: int
    new: str

    @property
    def old(self) -> str:
        return self.sequence[self.position - 1]

    def with_residue(self, residue: str) -> str:
        return self.sequence[: self.position - 1] + residue + self.sequence[self.position :]


def variant_effects(proteins: ProteinsLike, variants: Any, **options: Any) -> pd.DataFrame:
    """List the lysines that each substitution removes, adds or lies near, and why scores change.

    A score is the chance that a study reports the site, so it falls when a lost cut makes the
    lysine's peptide too long to see, although the lysine may be as modified as before.

    Parameters
    ----------
    proteins : path, mapping, SeqRecords or str
        What `lysine_sites` takes.
    variants : str, list of str, mapping or DataFrame
        Substitutions such as "R378H" or "p.Arg378His", each applied alone. With several proteins,
        give a mapping from each name, accession or entry name to its variants, or a table with
        the columns `protein` and `variant`. A wrong reference residue is an error.
    **options : keyword arguments
        Those of `predict_sites` that choose the scores, such as `model`, `known` and `abundance`.

    Returns
    -------
    DataFrame
        A row per variant and lysine:

        - `protein`, `variant` and the lysine's `position`;
        - `lysine`: "lost", "gained", or "near" if it is within 10 residues or its peptide changes;
        - `score_before` and `score_after`, missing where there is no lysine, and whether each is
          `predicted`. The score is `probability_if_modified`, if `predict_sites` would give that;
        - `cause`: "lysine lost", "lysine gained", "harder to see", "easier to see" or "other
          neighbours", and a `note` on what that means;
        - `from_cuts` and `from_neighbours`, which add up to the change of a near lysine's score;
        - `peptide_before`, `peptide_after`, and whether each is `observable`.

    Examples
    --------
    >>> protein = "MSVIKMTDLDLAGKRVFIRADLNVPVKDGKVTSDARIRASLPTIELALKQGAK"
    >>> variant_effects(protein, "R19H").set_index("position")["peptide_after"][27]
    'VFIHADLNVPVKDGK'
    """
    sequences, scorer = dict(read_proteins(proteins)), Scorer(top=None, **options)
    if scorer.abundance and not any(map(scorer.abundance.names.find, sequences)):
        raise ValueError(f"abundance has none of these proteins: {first_few(list(sequences))}.")
    protease, rows = scorer.facts.protease, []
    plans = [(variant, _cut_alike(variant, protease)) for variant in _parsed(sequences, variants)]
    sizes = np.cumsum([len(v.sequence) * len(old + new) for v, (old, new) in plans])
    batches = np.split(np.arange(len(plans)), np.flatnonzero(np.diff(sizes // _BATCH_RESIDUES)) + 1)
    for numbers in progress(batches, "Variants"):
        batch: list[Any] = [
            (*plans[number], _lysines(plans[number][0], protease)) for number in numbers
        ]
        scores = _scores(batch, scorer)
        for number, (variant, alike, lysines) in enumerate(batch):
            for position, (before, after) in lysines.items():
                found = {
                    a: scores.get((number, position, a), (np.nan, False)) for a in "".join(alike)
                }
                rows.append(_row(variant, position, before, after, found, alike))
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    if scorer.known is not None and scorer.weighs_evidence:
        table.loc[table["lysine"] == "near", "note"] += _LESS_LIKE_REPORTS
    return table


def _parsed(sequences: dict[str, str], variants: Any) -> list[_Variant]:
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
            f"There are {len(sequences):,} proteins, so say whose each variant is, as in "
            f"{{{next(iter(sequences))!r}: ['R378H']}}."
        )
    names, parsed = NameIndex(sequences), []
    for given, texts in pairs:
        if (name := names.find(str(given).strip())) is None:
            raise ValueError(f"{given} is not among the proteins: {first_few(list(sequences))}.")
        texts = texts if pd.api.types.is_list_like(texts) else [texts]
        parsed += [_variant(name, sequences[name], str(text).strip()) for text in texts]
    return parsed


def _variant(protein: str, sequence: str, text: str) -> _Variant:
    found = _SUBSTITUTION.fullmatch(text)
    words = (found[1], found[3]) if found else ("", "")
    old, new = (protein_letters_3to1.get(word.title(), word.upper()) for word in words)
    if not found or not {old, new} <= set(AMINO_ACIDS) or old == new:
        raise ValueError(
            f"{text!r} is not a change of one residue to another, such as R378H or p.Arg378His. "
            "For any other change, score the changed sequence with predict_sites."
        )
    position = int(found[2])
    if not 1 <= position <= len(sequence):
        raise ValueError(f"{text}: the positions of {protein} run from 1 to {len(sequence):,}.")
    if (actual := sequence[position - 1]) != old:
        hint = "Check the isoform and the numbering"
        if sequence[position : position + 1] == old:
            hint += f": {position + 1} is {old}, so it may not count the first methionine"
        raise ValueError(f"{text}: residue {position} of {protein} is {actual}, not {old}. {hint}.")
    return _Variant(protein, sequence, position, new)


def _lysines(variant: _Variant, protease: str) -> dict[int, Any]:
    """For each lysine concerned, its peptide and whether that is observable, before and after."""
    sites = Sites.every_lysine([variant.sequence, variant.with_residue(variant.new)])
    peptides, position = site_peptides(sites, protease), sites.before + 1
    place = sites.starts[sites.owner] + variant.position - 1
    # Only a peptide that holds the variant or touches it, before or after, can change.
    touches = (peptides.start - 1 <= place) & (place <= peptides.end)
    is_near = abs(position - variant.position) <= NEAR
    found: dict[int, Any] = {}
    observable = peptides.observable
    for row in np.flatnonzero(np.isin(position, position[is_near | touches])):
        pair = found.setdefault(int(position[row]), [("", False)] * 2)
        pair[sites.owner[row]] = (
            sites.text[peptides.start[row] : peptides.end[row]],
            observable[row],
        )
    return {
        at: (before, after)
        for at, (before, after) in sorted(found.items())
        if abs(at - variant.position) <= NEAR or before != after
    }


def _cut_alike(variant: _Variant, protease: str) -> tuple[str, str]:
    """Return the residues that give the old one's cuts, and those that give the new one's."""
    rule, place = protease_named(protease), variant.position - 1
    left, right = variant.sequence[place - 1 : place], variant.sequence[place + 1 : place + 2]

    def is_cut(a: str, b: str) -> bool:
        return bool(a and b) and (
            (a in rule.after and b not in rule.unless_before) or b in rule.before
        )

    cuts = {residue: (is_cut(left, residue), is_cut(residue, right)) for residue in AMINO_ACIDS}
    if cuts[variant.old] == cuts[variant.new]:
        return variant.old, variant.new
    old, new = ([a for a in cuts if cuts[a] == cuts[b]] for b in (variant.old, variant.new))
    return "".join(old), "".join(new)


def _scores(plans: list[Any], scorer: Scorer) -> dict[tuple[int, int, str], Any]:
    """Score and call each plan's lysines with each of its residues in the variant's place."""
    rows = {}
    for number, (variant, (old, new), lysines) in enumerate(plans):
        for residue in old + new:
            sequence = variant.with_residue(residue)
            for position in lysines:
                if sequence[position - 1] == "K":
                    rows[number, position, residue] = variant.protein, position, sequence
    if not rows:
        return {}
    X = pd.DataFrame(rows.values(), columns=["protein", "position", "sequence"], dtype=object)
    scores = scorer.scores(X).iloc[:, -2:]  # the chance within a modified protein, and the call
    return dict(zip(rows, scores.itertuples(index=False), strict=True))


def _row(
    variant: _Variant, position: int, before: Any, after: Any, found: Any, alike: tuple[str, str]
) -> tuple[Any, ...]:
    (old, was_called), (new, is_called) = found[variant.old], found[variant.new]
    from_cuts = 0.0
    if position == variant.position:
        lysine, from_cuts = "lost" if variant.old == "K" else "gained", np.nan
        cause = f"lysine {lysine}"
    else:
        if alike != (variant.old, variant.new):
            like_old, like_new = (np.mean([found[a][0] for a in kind]) for kind in alike)
            from_cuts = like_new - like_old
        lysine, cause = "near", "other neighbours"
        if before[1] != after[1]:
            cause = "easier to see" if after[1] else "harder to see"
        elif abs(from_cuts) > max(abs(new - old - from_cuts), _NEGLIGIBLE * abs(old)):
            cause = "easier to see" if from_cuts > 0 else "harder to see"
    name = f"{variant.old}{variant.position}{variant.new}"
    changes = old, new, was_called, is_called, cause, from_cuts, new - old - from_cuts
    peptides = before[0], after[0], before[1], after[1]
    return variant.protein, name, position, lysine, *changes, *peptides, _NOTES[cause]
