"""Spectronaut's reports of sites and of peptides, long or pivoted.

Checked against the real reports in github.com/Vitek-Lab/MSstatsPTM and
github.com/prolfqua/prolfquappPTMreaders. A report may hold runs that did not identify a precursor.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

from succpred.io._cells import MISSING, parse_probabilities
from succpred.io._notation import NUMBER, Mark, merged
from succpred.io._table import Block, column_key
from succpred.io.formats._layout import UNSET, Row
from succpred.io.formats._reader import Reader
from succpred.names import modification_name

_RUN = re.compile(r"(?i)^.*[\W_](?=(?:PG|PEP|EG|FG|PTM)[\W_])(?<!EG[\W_])")  # [1] a.raw.EG.Qvalue
_LISTS = re.compile(r"(?i).*EG[\W_]PTM[ _]?(?:Positions|Probabilities)[\W_]*(.+?)\]?")
_PERCENTAGE = re.compile(rf"(?<=:) ?{NUMBER} ?%")
_NUMBER = re.compile(r"\d[\d.,]*(?:[eE]-?\d+)?")


class Spectronaut(Reader):
    signature = "ptmsitelocation ptmcollapsekey egmodifiedsequence egmodifiedpeptide egprecursorid"
    names: ClassVar = {
        "protein": "ptmproteinid pgproteingroups pgproteinaccessions pguniprotids",
        "position": "ptmsitelocation ptmcollapsekey",
        "residue": "ptmsiteaa",
        "modification": "ptmmodificationtitle",
        "localization": "ptmsiteprobability egptmassayprobability egptmlocalizationconfidence",
        "window": "ptmflankingregion",
        "peptide": "egmodifiedsequence egmodifiedpeptide egprecursorid ptmgroup",
        "decoy": "egisdecoy",
    }
    details = "egptmlocalizationprobabilities"
    q_values: ClassVar = {"egqvalue": 0.01, "pgqvalue": 0.01}
    rejects: ClassVar = {"egidentified": (UNSET, "rows that were not identified")}
    understood = r"(?i)(?:^|[._ ])(?:E|R|PG|PEP|EG|FG|F|PTM)[._ ]\w"

    @staticmethod
    def key(name: str) -> str:
        return column_key(_RUN.sub("", name[:200]))

    def detail(self, name: str) -> str | None:
        if found := _LISTS.fullmatch(name[:200]):
            return modification_name(found[1])
        return "" if self.key(name) == self.details else None

    def _run(self, place: int) -> str:
        """Return the run that a column of a pivot report belongs to, or ""."""
        found = _RUN.match(self.header[place][:200])
        return column_key(found[0]) if found else ""

    @cached_property
    def _run_filters(self) -> dict[str, list[tuple[int, Callable[[str], Any]]]]:
        """For each run, its filter columns (such as q-values), each with its rejection test."""
        filters = defaultdict(list)
        for places, fails, _ in self.filters:
            for place in filter(self._run, places):
                filters[self._run(place)].append((place, fails))
        return filters

    def rows(self, block: Block) -> Iterator[Row]:
        """Filter each run of a pivot report by its own q-values. A failed run localises nothing."""
        if len(self._run_filters) < 2:
            return super().rows(block)
        failed = {}
        for run, filters in self._run_filters.items():
            verdicts = ([fails(cell.strip()) for cell in block.column(at)] for at, fails in filters)
            failed[run] = list(map(any, zip(*verdicts, strict=True)))
        probabilities = {
            at for at in self.detail_columns if "ptmpositions" not in self.key(self.header[at])
        }
        probabilities.update(self.places.get("localization", []))

        def column(place: int) -> Sequence[str]:
            cells = block.column(place)
            if place not in probabilities or (run := self._run(place)) not in failed:
                return cells
            pairs = zip(cells, failed[run], strict=True)
            return [_unlocalized(cell) if has_failed else cell for cell, has_failed in pairs]

        rows = super().rows(block._replace(column=column))
        all_failed = map(all, zip(*failed.values(), strict=True))
        return (
            row._replace(reason=row.reason or "rows that pass in no one run") if is_lost else row
            for row, is_lost in zip(rows, all_failed, strict=True)
        )

    def localized(self, residues: str, marks: Sequence[Mark], row: Row) -> Sequence[Mark]:
        lysines = [k.end() for k in re.finditer("K", residues)]
        keys = [column_key(self.header[at]) for at in self.detail_columns]
        cells = dict(zip(keys, row.details, strict=True))
        inline = []
        for key, cell, modification in zip(
            keys, row.details, self.detail_columns.values(), strict=True
        ):
            inline.append("" if modification else cell)
            if "ptmprobabilities" in key and cell.lower() not in MISSING:
                # The candidate positions are in a separate column.
                listed = cells.get(key.replace("ptmprobabilities", "ptmpositions"))
                places = parse_probabilities(listed) if listed else lysines * key.endswith("k")
                if places and len(places) != len(probabilities := parse_probabilities(cell)):
                    raise ValueError(
                        f"{cell[:40]!r} does not have one probability for each candidate position "
                        f"of {residues}"
                    )
                pairs = zip(places, probabilities, strict=True) if places else ()
                own = [
                    (int(at), modification, probability)
                    for at, probability in pairs
                    if at in lysines
                ]
                marks = merged(marks, own, False)
        marks = super().localized(residues, marks, row._replace(details=tuple(inline)))
        # Spectronaut writes NaN if no other residue could carry the modification.
        stated = {cell.lower() for cell in row.localization} - {"filtered"}
        free = set(lysines) - {len(residues), *(at for at, *_ in marks)}
        if stated and stated <= MISSING and not free:
            return [(at, name, 1.0 if math.isnan(p) else p) for at, name, p in marks]
        return marks


def _unlocalized(cell: str) -> str:
    """Set a cell's probabilities to 0, so that its lysines count as ambiguous."""
    return _PERCENTAGE.sub(" 0%", cell) if "[" in cell else _NUMBER.sub("0", cell)
