"""The data that all readers share: the user's options, and the reports of a file."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from succpred.io._notation import Peptide

OTHER_RESIDUES = "sites on other residues"
UNPLACED = -1

Columns = Mapping[str, str | int | Sequence[str | int] | None]


@dataclass
class Options:
    """The arguments of `read_sites` that control how a source is read."""

    format: str | None = None
    columns: Any = None
    pos_label: Any = None
    sheet: str | None = None
    max_q_value: float | Mapping[str, float] | None = None
    modification: str | None = None
    min_localization: float | None = None
    on_mismatch: str = "raise"

    def __post_init__(self) -> None:
        self.columns = dict(self.columns or {})
        if self.on_mismatch not in ("raise", "drop"):
            raise ValueError(f'on_mismatch must be "raise" or "drop"; got {self.on_mismatch!r}.')
        cutoffs = self.max_q_value
        q_values = [
            ("max_q_value", q)
            for q in (cutoffs.values() if isinstance(cutoffs, Mapping) else [cutoffs])
        ]
        for name, value in [*q_values, ("min_localization", self.min_localization)]:
            if value is not None and not 0 <= value <= 1:
                raise ValueError(
                    f"{name} is a probability, so it must be from 0 to 1; got {value}."
                )

    def refuse(self, what: str, *names: str) -> None:
        """Raise if any of the named options was given, since they do not apply to `what`."""
        for name in names:
            if getattr(self, name) not in (None, {}):
                raise ValueError(f"{name}= does not apply to {what}")


class Report(NamedTuple):
    """What a row says about one lysine, which is located by a position, peptide or window."""

    protein: str = ""
    position: int = UNPLACED
    modification: str = ""
    localization: float = math.nan
    stated: float = math.nan  # the value in the localisation column, before it is rescaled
    peptide: str = ""
    position_in_peptide: int = 0
    others: tuple[tuple[str, int], ...] = ()  # the group's other proteins, with their positions
    reason: str = ""  # why it is left out
    label: bool = True
    species: str = ""
    study: str = ""
    window: str = ""
    sequence: str = ""
    evidence: tuple[Peptide, ...] = ()  # the peptides that a table of sites gives for it
    fault: str = ""  # why it is invalid


_TYPES = {int: np.int32, float: np.float64, bool: np.bool_}
_RECORD = [(name, _TYPES.get(kind, object)) for name, kind in Report.__annotations__.items()]

Outcome = Sequence[tuple] | str  # a row's reports, or the reason why it has none


class Listing:
    """The reports of a whole file, and the counts of the rows that gave none, by reason.

    The reports are one structured array, since millions of objects would take too much memory.
    """

    def __init__(self, rows: Iterable[Outcome], has_labels: bool = False) -> None:
        self.without_reports: Counter[str] = Counter()
        self.has_labels, self.min_localization = has_labels, 0.75
        sizes = []

        def reports() -> Iterator[tuple]:
            for row in rows:
                if isinstance(row, str):
                    self.without_reports[row] += 1
                else:
                    sizes.append(len(row))
                    yield from row

        self.reports = np.fromiter(reports(), _RECORD)
        self.row = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.is_listed = self.reports["position"] != UNPLACED  # the file gives the position

    def has(self, name: str) -> np.ndarray:
        """Return a mask of the reports in which a field is not empty."""
        return self.reports[name].astype(bool)

    @property
    def passing(self) -> np.ndarray:
        """A mask of the reports that have not been left out so far."""
        return ~self.has("reason")

    def leave_out(self, chosen: np.ndarray, reason: str) -> None:
        """Leave out the chosen reports. Those already left out keep their earlier reason."""
        self.reports["reason"][chosen & self.passing] = reason

    def each(self, chosen: np.ndarray) -> Iterator[Report]:
        """Yield the chosen reports."""
        return map(Report._make, map(self.reports.item, np.flatnonzero(chosen)))

    def update(self, chosen: np.ndarray, change: Callable[[Report], Report]) -> None:
        """Replace each chosen report by `change(report)`."""
        for at, report in zip(np.flatnonzero(chosen), self.each(chosen), strict=True):
            self.reports[at] = change(report)
