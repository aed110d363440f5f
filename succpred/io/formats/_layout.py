"""Assign roles to the columns of a table. Each program's subclass declares its differences."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain, repeat
from typing import Any, ClassVar, NamedTuple

from succpred.io._cells import FALSE_WORDS, TRUE_WORDS, label_value, number
from succpred.io._report import Options
from succpred.io._table import UNCOMPUTED, Block, column_key
from succpred.names import is_known_modification, modification_name

# For each role, its usual names as `column_key` reduces them, best first.
USUAL_NAMES = {
    "protein": "uniprotaccession uniprotac uniprotacc uniprotid uniprotkb uniprot proteinaccession "
    "accession accessionnumber acc proteinid protein leadingrazorprotein proteinids proteins "
    "masterproteinaccessions proteinaccessions proteingroup entry entryname sequenceid seqid id "
    "proteinname name",
    "position": "position positioninprotein siteposition lysineposition kposition pos site sites "
    "positions succinylationsite modifiedsite modificationsite positionsinprotein residuenumber "
    "lysine location residue",
    "residue": "aminoacid aa residue siteaa targetaminoacid",
    "modification": "modification modificationtype modificationname ptm ptmtype type",
    "window": "sequencewindow window flankingsequence flankingregion",
    "peptide": "modifiedsequence modifiedpeptide modifiedpeptidesequence peptidemodifiedsequence "
    "peptidoform annotatedsequence peptide peptidesequence fragment",
    "modifications": "modifications assignedmodifications",
    "sequence": "proteinsequence fullsequence sequence seq",
    "label": "label labels y class target succinylated issuccinylated modified ismodified positive",
    "species": "species organism",
    "study": "pmids pmid pubmedids pubmedid pubmed",
    "localization": "localizationprob localizationprobability bestlocalizationprobability "
    "siteprobability locprob",
    "decoy": "reverse reversehit decoy isdecoy targetdecoy",
    "contaminant": "potentialcontaminant contaminant iscontaminant",
}
DECOYS, CONTAMINANTS = "reverse hits", "contaminants"
LOWER_RANK = r"(?:[2-9]|\d\d+)(?:\.0)?", "matches of a lower rank"
FLAGGED = r"(?i)\+|1(?:[.,]0*)?|yes|y|t|x|decoy|" + "|".join(sorted(TRUE_WORDS))
UNSET = r"(?i)0(?:[.,]0*)?|" + "|".join(sorted(FALSE_WORDS))
# The q-value that each confidence level stands for, as in Proteome Discoverer.
CONFIDENCE_WORDS = {"high": 0.01, "medium": 0.05, "low": 1}
LYSINE_PROBABILITY = re.compile(
    r"(?i)[a-z]k[({]0\.\d+[)}]"
)  # a lysine with its probability, in a peptide
# Per-run localisation columns, which are used if there is no column with the best value.
_RUN_LOCALIZATION = re.compile("localizationprob|siteprobability")
# As in MaxQuant's `Succinyl (K) Probabilities` and FragPipe's `K:100.0160`, which papers copy.
_PROBABILITIES = re.compile(
    r"(.+?)[ ._]+(?i:probabilities)|(?:[A-Znc]*K[A-Znc]*|k)[:_. ](-?\d+\.\d+)"
)


def _is_above(cut: float, cell: str) -> bool:
    """Return whether a q-value is above the cut-off, or missing."""
    return not (cut >= 1 or number(cell) <= cut or CONFIDENCE_WORDS.get(cell.lower(), 1) <= cut)


class Row(NamedTuple):
    """The cells of a row by role. `reason` is why the table's own filters reject it, if so."""

    protein: str
    groups: tuple[str, ...]
    reason: str
    modification: str
    label: str
    species: str
    study: str
    position: str
    residue: str
    window: str
    peptide: str
    modifications: str
    sequence: str
    localization: tuple[str, ...]
    details: tuple[str, ...]


class Layout:
    """The columns of one table that are read, and the filters that apply to its rows.

    `places` maps each role to the indices of its columns. *Detail columns* give localisation
    probabilities for the individual residues of a peptide, such as MaxQuant's `Succinyl (K)
    Probabilities`. `detail_columns` maps the index of each to its modification. The class
    attributes describe a program, and use column names as `key` reduces them.
    """

    # Space-separated sets of columns (joined by +). A header with any one set is this program's.
    signature = ""
    # For a role, the names that replace its usual ones.
    names: ClassVar[Mapping[str, str]] = {}
    # Columns that list the other proteins of a group, and detail columns.
    groups = details = ""
    # For a column, a pattern of the values that reject a row, and the reason.
    rejects: ClassVar[Mapping[str, tuple[str, str]]] = {}
    # For a column, the highest q-value that is kept.
    q_values: ClassVar[Mapping[str, float]] = {}
    # Patterns for the check of unread columns. `understood` matches columns that cannot affect the
    # labels, and `measures` numeric columns that may happen to contain only 0 and 1.
    understood = "(?!)"
    measures = (
        "intens|area|abundan|quant|ratio|score|value|mass|charge|index|number|fraction|rank|error"
        "|count|ids?$|time|length|start|end$|purity|scan|pep$|quality|corr|delta|ppm|spectr|sample"
    )
    key: ClassVar[Any] = staticmethod(column_key)

    def __init__(self, header: list[str], options: Options) -> None:
        self.header, self.options = header, options
        self.reject_rules, self.q_cuts = dict(self.rejects), dict(self.q_values)
        self.by_key = defaultdict(list)
        for place, name in enumerate(header):
            self.by_key[self.key(name)].append(place)
        given, positive = options.columns, options.pos_label
        self.pos_label = None if positive is None else label_value(str(positive))
        self.places = {role: self._find(names) for role, names in given.items()}
        self.has_given_columns = all(self.places[role] or given[role] is None for role in given)
        taken = {place for places in self.places.values() for place in places}
        for role, names in (USUAL_NAMES | dict(self.names)).items():
            usual = (self.by_key[name] for name in names.split() if name in self.by_key)
            if role not in given:
                places = next((places for places in usual if places[0] not in taken), [])
                self.places[role] = places if role == "localization" else places[:1]
                taken.update(places)

        is_off = given.get("localization", "") is None and self.details
        details = {} if is_off else dict(enumerate(map(self.detail, header)))
        self.detail_columns = {place: name for place, name in details.items() if name is not None}
        if "localization" not in given and not self.places["localization"]:
            runs = [at for key, at in self.by_key.items() if _RUN_LOCALIZATION.search(key)]
            self.places["localization"] = [
                at for at in chain(*runs) if at not in self.detail_columns
            ]
        self.places = {role: places for role, places in self.places.items() if places}
        keys = [] if {"protein", "position"} & set(given) else self.groups.split()
        self.group_places = {key: self.by_key[key][0] for key in keys if key in self.by_key}

    def _find(self, names: Any) -> list[int]:
        """Return the indices of columns given by name or index, or [] if any is missing."""
        places: list[int] = []
        for name in names if isinstance(names, list | tuple) else [names] * (names is not None):
            if isinstance(name, str):
                exact = [self.header.index(name)] if name in self.header else []
                name = [*exact, *self.by_key.get(self.key(name) or "?", []), -1][0]
            places.append(name)
        return places if all(0 <= place < len(self.header) for place in places) else []

    def detail(self, name: str) -> str | None:
        """Return the modification of a detail column, or None if this is not one.

        It is "" if the cells themselves name the modifications.
        """
        if self.key(name) in self.details.split():
            return ""
        if found := _PROBABILITIES.fullmatch(name[:200].removeprefix("T: ")):
            modification = modification_name(
                re.sub(r"\.\.K\.?$", "", found[1] or f"{float(found[2]):+}")
            )
            return modification if is_known_modification(modification) or self.signature else None
        return None

    @cached_property
    def filters(self) -> list[tuple[list[int], Callable[[str], Any], str]]:
        """The row filters, as (columns, test, reason). A row fails if all those columns do."""
        flags = [(self.places.get("decoy"), FLAGGED, DECOYS)]
        flags += [(self.places.get("contaminant"), FLAGGED, CONTAMINANTS)]
        flags += [(self.by_key.get(key), *rule) for key, rule in self.reject_rules.items()]
        filters: Any = [(at, re.compile(cells).fullmatch, why) for at, cells, why in flags if at]

        given = self.options.max_q_value
        cuts = {key: cut for key, cut in self.q_cuts.items() if key in self.by_key}
        if isinstance(given, Mapping):
            if missing := [name for name in given if self.key(name) not in self.by_key]:
                raise ValueError(f"max_q_value= names {missing}, which the table does not have")
            cuts |= {self.key(name): cut for name, cut in given.items()}
        elif not cuts:
            self.options.refuse("a table with no known q-values; name their column", "max_q_value")
        elif given is not None:
            cuts = dict.fromkeys(cuts, given)

        for key, cut in cuts.items():
            name = self.header[self.by_key[key][0]] if len(self.by_key[key]) == 1 else "q-value"
            filters.append(
                (
                    self.by_key[key],
                    partial(_is_above, cut),
                    f"rows with {name} past {cut} or missing",
                )
            )
        return filters

    def rows(self, block: Block) -> Iterator[Row]:
        """Return the rows of a block."""

        def column(place: int) -> list[str]:
            if UNCOMPUTED in (cells := list(map(str.strip, block.column(place)))):
                raise ValueError(
                    f"row {block.numbers[cells.index(UNCOMPUTED)]} has a formula with no value; "
                    "open the workbook in a spreadsheet program, and save it"
                )
            return cells

        def several(places: Any) -> Iterator[tuple[str, ...]]:
            return zip(*map(column, places), strict=True) if places else repeat(())

        reasons = [""] * len(block.numbers)
        for places, fails, why in self.filters:
            failing = map(all, zip(*(map(fails, column(at)) for at in places), strict=True))
            reasons = [own or why * failed for own, failed in zip(reasons, failing, strict=True)]
        fields: dict[str, Any] = dict.fromkeys(Row._fields, repeat(""))
        fields |= {role: column(at[0]) for role, at in self.places.items() if role in fields}
        if (positions := self.places.get("position", []))[1:]:
            fields["position"] = (";".join(filter(None, cells)) for cells in several(positions))
        fields["localization"] = several(self.places.get("localization"))
        fields |= {
            "groups": several(self.group_places.values()),
            "details": several(self.detail_columns),
        }
        fields["reason"] = reasons
        return map(partial(tuple.__new__, Row), zip(*fields.values(), strict=False))
