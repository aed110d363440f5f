"""Refuse a table in which a column that is not read could change the labels.

Ignoring a column of labels, modifications, localisation probabilities or further positions, just
because its name is not recognised, would silently give wrong labels. So the values of the unread
columns are sampled while the table is read. If one looks like such a column, the error asks the
user to name it in `columns=`, or to say that it should be ignored.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from succpred.io._cells import FALSE_WORDS, MISSING, TRUE_WORDS, label_value, number
from succpred.io._table import Block, column_key
from succpred.io.formats._layout import CONFIDENCE_WORDS, LYSINE_PROBABILITY, Layout
from succpred.names import is_known_modification, is_of_other_residues, modification_name

_ENOUGH_VALUES = 1000  # distinct values that are enough to classify a column
_LABEL_WORDS = [
    {"yes", "no"}, {"y", "n"}, {"t", "f"}, {"+", "-"}, {"positive", "negative"}, {"pos", "neg"},
    {"modified", "unmodified"}, {"succinylated", "non-succinylated"}, {"site", "non-site"},
    {"succinylated", "unmodified"}, {"target", "decoy"}, {"✓", "✗"}, {"ja", "nein"},
    {"ja", "nee"}, {"ja", "nej"}, {"oui", "non"}, {"sí", "no"}, {"sì", "no"}, {"si", "no"},
    {"sim", "não"}, {"да", "нет"}, {"是", "否"}, {"positiv", "negativ"}, {"positif", "négatif"},
    {"positivo", "negativo"},
]  # fmt: skip
_BOOLEANS = TRUE_WORDS | FALSE_WORDS
_TICKS = {"x", "+", "✓", "✔"}
_LABEL_NAMES = re.compile(
    "status|outcome|result|verdict|truth|issite|label$|confirmed|valid(?:ated)?$|verified|accepted"
)
_REJECTED = r"reject(?:ed)?|discard(?:ed)?|excluded?|removed|invalid|fail(?:ed)?|false ?positive"
_NEGATED = re.compile(
    r"(?:not? |non-?|un)(?:modif|detect|identif|observ|confirm|valid|verif|\w+ylated)"
    rf"|(?:{_REJECTED})$"
)
# Names of columns that flag rows to exclude, whatever their values are.
_REJECTION_NAMES = re.compile(f"(?:is)?(?:{_REJECTED})")
ERROR_RATE = re.compile("flr(?:percent)?$|falselocali")
_CONFIDENCE = re.compile(
    r"(?:site|ptm|mod\w*|peptide|psm|id|identification|localization)?confidence(?:score|level)?"
)
_AMBIGUITY_WORDS = re.compile("class ?i{2,3}|ambiguous|(?:not |un)locali[sz]ed")
_HARMLESS_NAMES = re.compile(
    "^unnamed0|missed|unique|proteotypic|count$|errorprob|prophet|^gene|genes?$|signific|regulat|imputed"
    "|aa$|aminoacid"
)
_LOCALIZATION_NAMES = re.compile(
    "(?<!cellular)locali[sz]|prob(?!e)|(?<!delt)ascore|siteconfidence|ptmrs"
    "|^loc(?:score|p$)|^modscore"
)
_POSITION_NAMES = re.compile(
    r"(?:(?:mod\w*|lysine|k)?(?:site|position)|pos|lysine)s?\d\d?"
    "|(?:second|third|other|additional|further)(?:site|position)s?"
)


def modification_in_header(header: str) -> str:
    """Return the modification of lysine in a header such as `Acetylation site`, or else ""."""
    found = re.fullmatch("(.+at(?:ion|ed))(?:sites?|positions?|lysines?)?", column_key(header))
    name = modification_name(found[1]) if found else ""
    return name if is_known_modification(name) and not is_of_other_residues(name) else ""


class UnreadColumnCheck:
    """Checks the columns that a layout neither reads nor knows to be harmless."""

    def __init__(self, layout: Layout, over: Sequence[str]) -> None:
        self._layout, self._over, header = layout, over, layout.header
        if "label" not in layout.places:
            layout.options.refuse('a table with no labels (see columns={"label": …})', "pos_label")
        _refuse_repeated_names(layout)
        # MaxQuant has other columns of positions, and some programs other localisation columns.
        needed = ["label"] + ["position"] * (not layout.group_places)
        needed += ["localization"] * (
            not layout.detail_columns and layout.options.min_localization != 0
        )
        self._empty = {role: layout.places[role] for role in needed if role in layout.places}
        read = {*layout.detail_columns, *layout.group_places.values()}
        read.update(*layout.places.values(), *(places for places, *_ in layout.filters))
        self._values: dict[int, set[str]] = {
            place: set()
            for place, key in enumerate(map(column_key, header))
            if (key or place) and place not in read and not _HARMLESS_NAMES.search(key)
            if not any(re.search(layout.understood, text) for text in (key, header[place]))
        }
        self._open = list(self._values)

    def watch(self, block: Block) -> None:
        """Collect the values of a block of rows, until each column can be classified."""
        for role, places in list(self._empty.items()):
            if any("".join(block.column(place)).strip() for place in places):
                del self._empty[role]
        for place in self._open[: bisect_left(self._open, block.width)]:
            (seen := self._values[place]).update(cells := block.column(place))
            value = abs(number(cells[0]))
            if len(seen) > _ENOUGH_VALUES or (value > 0 and value != 1):
                self._open.remove(place)

    def refuse_empty_columns(self) -> None:
        """Raise if a column that every row needs is entirely empty."""
        for role, (place, *_) in self._empty.items():
            raise ValueError(
                f"the column {self._layout.header[place] or place} is empty. Fill it in, or if it "
                f'should be ignored, pass columns={{"{role}": None}}'
            )

    def check(self, is_named: bool) -> None:
        """Raise if an unread column seems to have a role that is needed and not yet assigned."""
        layout = self._layout
        is_localized = any(
            not name or is_known_modification(name) for name in layout.detail_columns.values()
        )
        settled = {*layout.places} - {"position"} | {*layout.options.columns}
        settled |= {"localization"} if is_localized or "label" in layout.places else set()
        settled |= {"modification"} if is_named and "position" not in layout.places else set()
        for place, seen in self._values.items():
            name, cells = layout.header[place], {cell.strip().casefold() for cell in seen}
            if "localization" not in settled and _is_error_rate(column_key(name), cells):
                raise ValueError(
                    f"the column {name} looks like the confidence of each site. To leave out the "
                    f'ambiguous sites, pass max_q_value={{"{name}": 0.01}}; if it should be '
                    "ignored, "
                    'pass columns={"localization": None}'
                )
            over = "".join(self._over[place : place + 1] if place else "")  # column 0: a title
            for role in (role for role in self._roles(name, over, cells) if role not in settled):
                use = f'"{name}"' if name else place
                use, ignore = (f"[…, {use}]", "…") if role == "position" else (use, None)
                raise ValueError(
                    f"the column {name or place} looks like {role}s. If it is, pass columns="
                    f'{{"{role}": {use}}}; if it should be ignored, pass columns='
                    f'{{"{role}": {ignore}}}'
                )

    def _roles(self, name: str, over: str, cells: set[str]) -> Iterator[str]:
        key, filled, wanted = column_key(name), cells - MISSING, self._layout.options.modification
        has_numbers = any(re.search(r"(?:^|[ (:k])\d[\d.,]*(?:$|[%;)e])", cell) for cell in filled)
        is_ambiguous = any(
            LYSINE_PROBABILITY.search(cell) or _AMBIGUITY_WORDS.fullmatch(cell) for cell in filled
        )
        is_score = any(map(_LOCALIZATION_NAMES.search, [key, column_key(over)]))
        is_score = is_score or bool(_CONFIDENCE.fullmatch(key))
        if is_ambiguous or (has_numbers and is_score) or (key == "ambiguous" and filled):
            yield "localization"
            return
        if has_numbers and _POSITION_NAMES.fullmatch(key):
            yield "position"
        if filled and modification_in_header(name):
            yield "label" if key.endswith(("ion", "ed")) else "position"
        is_mass = re.search("massshift|mod(?:ification)?mass", key)
        names = {modification_name(c) for c in filled if (is_mass or c[0].isalpha()) and c[1:]}
        if 3 * sum(map(is_known_modification, names)) >= max(len(names), 1):
            yield from ["modification"] * (
                len(names | {modification_name(wanted or min(names))}) > 1
            )
        if self._has_labels(key, cells):
            yield "label"

    def _has_labels(self, key: str, cells: set[str]) -> bool:
        filled = cells - MISSING
        booleans = filled & _BOOLEANS
        numbers = {label_value(cell) for cell in filled if re.match(r"\W?\d", cell)}
        numbers |= set(map(label_value, booleans))
        is_blank, is_named = bool(cells & MISSING), bool(_LABEL_NAMES.search(key))
        is_measure = re.search(self._layout.measures, key) and not is_named
        if numbers in ({0, 1}, {-1, 1}) and (booleans or not is_measure):
            return True
        if is_named and (numbers in ({0}, {-1}, {-1, 0, 1}) or (numbers == {1} and is_blank)):
            return True
        if _REJECTION_NAMES.fullmatch(key):
            return bool(filled - FALSE_WORDS - {"0", "no", "n"})
        words = {"yes", "y", "ja", "oui", *TRUE_WORDS, *(_TICKS if is_named else ())}
        return (
            any(pair <= cells for pair in _LABEL_WORDS if len(filled) < 5 or len(min(pair)) > 1)
            or (len(filled) < 5 and any(map(_NEGATED.match, filled)))
            or (is_blank and len(filled) == 1 and filled <= words)
        )


def _is_error_rate(key: str, cells: set[str]) -> bool:
    """Recognise false localisation rates, and confidence levels that are not all High."""
    if ERROR_RATE.search(key):
        return bool(cells - MISSING)
    return bool(_CONFIDENCE.fullmatch(key) and cells & set(CONFIDENCE_WORDS) - {"high"})


def _refuse_repeated_names(layout: Layout) -> None:
    """Raise if a role's column name occurs twice, unless the user has chosen between them."""
    folded = [name.casefold() for name in layout.header]
    for role, (place, *_) in layout.places.items():
        name, given = layout.header[place], layout.options.columns.get(role, "")
        choices = given if isinstance(given, list | tuple) else [given]
        is_by_place = not any(isinstance(choice, str) for choice in choices)
        is_exact = name in choices and layout.header.count(name) == 1
        if role == "localization" or not name or is_by_place or is_exact:
            continue
        if len(places := [at for at, own in enumerate(folded) if own == folded[place]]) > 1:
            raise ValueError(
                f"two columns are named {name}. Choose one by its 0-based index, as in "
                f'columns={{"{role}": {places[0]}}} or columns={{"{role}": {places[1]}}}'
            )
