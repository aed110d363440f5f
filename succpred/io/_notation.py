"""Parse modified peptides, and lists of modifications.

There are two common notations: inline, as in `AK(Succinyl)R`, and a list, as in `K2(Succinyl):
99.5`. Each format first rewrites its own variant into one of these.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from succpred.io._cells import check_length, number
from succpred.names import LABEL, is_known_modification, modification_name, net_names

# A lysine's 1-based position in its peptide, its modification or "", and its probability or NaN.
Mark = tuple[int, str, float]
Peptide = tuple[str, tuple[Mark, ...]]

NUMBER = r"\d+(?:[.,]\d+)?"
BRACKETS = r"\((?:[^()]++|\([^()]*+\))*+\)|\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]|\{[^{}]*+\}"
TAG = re.compile(rf"{BRACKETS}|[+-]\d+\.\d+|[*#@^~$]")
_TAGS = re.compile(rf"((?:{TAG.pattern})++)")
_ENDS = re.compile(r"(?<![^._])n(?=\[)|c(?=\[[\d.]+\]$)")  # as in n[43] and c[17]
_RANGE = re.compile(r"\(([A-JL-Z]*+K[A-Z]*+)\)\[([^\]]*+)\]")  # ProForma's (VKDGK)[Succinyl]
_NEVER_MODIFIED_THEN_K = {f"{residue}K" for residue in "AFGILV"}
_LAST_PROBABILITY = re.compile(r"(.*)[({](0\.\d+)[)}]")
# What may surround the residues: a flanking residue as in `K.`, padding, and the charge.
_FRAME = re.compile(r"(?:[A-Z_-]?\.)?[_-]*+([A-Za-z]++)[_-]*+(?:\.[A-Z_-]?)?(?:[./]?\d\d?)?")
_PROBABILITY = re.compile(rf"(0(?:[.,]\d+)?|1(?:[.,]0+)?)|(?:(.*): ?)?({NUMBER}) ?%")
# An item of a list, as in K9(Succinyl): 99.5. X means any residue, and 0 an unknown position.
_ITEM = re.compile(
    r"\b(?:([A-Z])(\d{1,4})|[NC]-?[Tt]erm\w*(?:\(Prot\))?) ?"
    rf"\(((?:[^()]++|\([^()]*+\))*+)\)(?:: ?({NUMBER}))?"
)


def parse_peptide(text: str, default: str = "", chosen: str = "") -> Peptide:
    """Parse a peptide with inline modifications into its residues and its marks.

    Marks without a name get `default`. `chosen` is the modification that the user requested.
    """
    if text.isalpha() and text.isupper() and text.isascii():
        return text, ()
    check_length(text)
    text = _RANGE.sub(_on_each_lysine, text) if ")[" in text else text
    parts = _TAGS.split(_ENDS.sub("", text) if "n[" in text or "c[" in text else text)
    residues, place, tags = "".join(parts[::2]), 0, {}
    if not (residues.isalpha() and residues.isupper() and residues.isascii()):
        if residues.isupper():
            parts[::2] = [part.replace(" ", "") for part in parts[::2]]
        if not (frame := _FRAME.fullmatch("".join(parts[::2]))):
            raise ValueError(f"{text[:60]!r} is not a peptide in a notation that succpred knows")
        residues, place = frame[1].upper(), -frame.start(1)
        if "k" in frame[1] and not frame[1].islower():  # a lower-case k is a modified lysine
            tags = {k.end(): "" for k in re.finditer("k", frame[1])}
    for at in range(1, len(parts), 2):
        if (place := place + len(parts[at - 1])) > 0 and residues[place - 1 : place] == "K":
            tags[place] = parts[at]
        elif place > 1 and residues[place - 1 : place + 1] in _NEVER_MODIFIED_THEN_K:
            names = [name for name, _ in _meanings(parts[at], "", "")]
            if any(not name or is_known_modification(name) for name in names):
                raise ValueError(
                    f"{text[:60]!r} has its modification before the K; write it after, as in "
                    "K(succ)"
                )
    marks = []
    for place, own in tags.items():
        # Probabilities rarely repeat, so split them off to make the cache of `_meanings` effective.
        last = _LAST_PROBABILITY.fullmatch(own)
        for name, probability in _meanings(last[1] if last else own, default, chosen):
            marks.append((place, name, float(last[2]) if last else probability))
    return residues, tuple(marks)


def _on_each_lysine(stretch: re.Match[str]) -> str:
    return stretch[1].replace("K", f"K[{stretch[2]}#unplaced]")


@lru_cache(maxsize=1 << 16)
def _meanings(tags: str, default: str, chosen: str) -> list[tuple[str, float]]:
    """Return the name and localisation probability of each modification on one lysine."""
    named: dict[str, float] = {}
    shared = math.nan
    for tag in TAG.findall(tags):
        text = tag[1:-1].strip() if tag[0] in "([{" else tag if tag[0] in "+-" else ""
        if found := _PROBABILITY.fullmatch(text):
            probability = number(found[1] or found[3]) / (100 if found[3] else 1)
            named |= {found[2]: probability} if found[2] else {}
            shared = shared if found[2] else probability
        elif group := re.fullmatch(rf"(.*)#\w+(?:\(({NUMBER})\))?", text):  # ProForma's ambiguity
            named[group[1]] = number(group[2] or "0")
        else:
            named[text] = math.nan
    names = net_names(list(named), chosen)
    probabilities = dict(zip(names, named.values(), strict=True)) or {"": math.nan}
    return [
        (name or default, shared if math.isnan(own) else own) for name, own in probabilities.items()
    ]


def parse_list(
    rewrite: Callable[[str], str], chosen: str, text: str, default: str
) -> list[tuple[str, Mark]] | None:
    """Parse a list of modifications into residues ("" for a terminus) and marks.

    Returns None if the text is not such a list.
    """
    check_length(text)
    text = rewrite(text)
    if re.search(r"\w", _ITEM.sub("", text)):
        return None
    places = defaultdict(list)
    for residue, place, name, percent in _ITEM.findall(text):
        places[residue, int(place or 0)].append((name, number(percent) / 100))
    return [
        (residue, (place, name or default, probability))
        for (residue, place), items in places.items()
        for name, (_, probability) in zip(
            net_names([n for n, _ in items], chosen), items, strict=True
        )
    ]


def lysine_marks(items: list[tuple[str, Mark]], residues: str) -> list[Mark]:
    """Return the marks that a list puts on a peptide's lysines."""
    marks = []
    for residue, mark in items:
        if residue == "K" and not mark[0]:
            marks += [(k.end(), mark[1], 0.0) for k in re.finditer("K", residues)]
        elif residue in ("K", "X") and residues[mark[0] - 1 : mark[0]] == "K":
            marks.append(mark)
        elif residue == "K":
            raise ValueError(
                f"the modifications list K{mark[0]}, which the peptide {residues} does not have"
            )
    return marks


def merged(earlier: Iterable[Mark], later: Iterable[Mark], is_list: bool) -> list[Mark]:
    """Merge the marks from two columns, keeping the more specific name and higher probability."""
    marks = list(earlier)
    for mark in later:
        for at, (place, name, best) in enumerate(marks):
            if place == mark[0] and (joint := _joint_name(name, mark[1], is_list)) is not None:
                marks[at] = place, joint, max(best, mark[2]) if best >= 0 else mark[2]
                break
        else:
            marks.append(mark)
    return marks


@lru_cache(maxsize=1 << 12)
def _joint_name(earlier: str, later: str, is_list: bool) -> str | None:
    """Return the name that two marks on one lysine share, or None if they are different."""
    if earlier == later or not earlier:
        return later
    if LABEL in (earlier, later):
        return None
    if is_known_modification(earlier) and is_known_modification(later):
        return " or ".join(n for n in earlier.split(" or ") if n in later.split(" or ")) or None
    # A list repeats the same marks in another spelling. Other columns may also have candidates for
    # different marks.
    return (later if is_known_modification(later) else earlier) if is_list or not later else None


def bracket_affixes(text: str) -> str:
    """Rewrite `Kac` and `acK` in an upper-case peptide as `K(ac)`, and `pS`, `oxM` as S, M."""
    check_length(text)

    def bracketed(found: re.Match[str]) -> str:
        affix = found[1] or found[2]
        # Lower-case letters after a K name a modification, unless all could be modified residues.
        is_affix = (
            found[1] and found.string[: found.start()][-1:].isupper() and affix.strip("cknmqrsty")
        )
        return (
            f"K({affix})"
            if is_affix or is_known_modification(modification_name(affix or ""))
            else found[0]
        )

    text = re.sub(rf"({BRACKETS})|p(?=[STY])|ox(?=M)", r"\1", text)
    return re.sub(rf"{BRACKETS}|K([a-z]{{2,}})|(?<=[A-Z])([a-z]{{2,}})K", bracketed, text)
