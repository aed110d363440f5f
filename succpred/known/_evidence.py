"""Published sites as features."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted, column_or_1d

from succpred.encoders import SiteEncoder
from succpred.known._known_sites import KnownSites, check_known
from succpred.names import modification_name
from succpred.sites import (
    Sites,
    SitesLike,
    as_sites,
    check_aligned,
    modification_of,
    modifications_in,
)

# A modification is taken for the labels if it is reported at this share of one class.
SHARE_OF_LABELS = 0.9
MIN_LABELS = 10


class KnownSiteEvidence(SiteEncoder):
    """What is published about a lysine and its protein, less what would give away its label.

    Each modification has two features. `known_<modification>_identity` is the best identity of a
    report at this lysine, in this protein or a relative, or 0. `known_<modification>_elsewhere`
    counts the protein's other lysines that have such a report.

    The labels of a public data set are themselves published, so these reports are hidden:

    - those of `modification` in the protein's own species, under whatever accession or source;
    - those in its own species that rest on a paper which also reports `modification`, since they
      may be from the same sample.

    The species is that of the known proteins with these residues, whatever they are called. A
    peptide cannot tell its species, so there any report of 90% identity or more counts as its own.

    Parameters
    ----------
    known : KnownSites
        The reports. They are stored with the encoder.
    modification : str or None, default="auto"
        The modification that the labels are of. "auto" takes the model's, or X's column
        `modification`, and is an error where there is neither. Another is hidden too if `fit`
        finds that y follows its reports. None hides nothing, which is right only for labels that
        are in no way part of `known`, such as those of a later study.
    modifications : list of str, default=None
        The modifications that get features, whether or not they have reports. By default, all
        those in `known`.

    Attributes
    ----------
    modification_ : str or None
        The modification of the labels.
    modifications_ : list of str
        The modifications that have features.
    hidden_ : list of str
        The modifications whose reports in a protein's own species are hidden.
    peptide_flank_ : int or None
        The flank of the peptides seen in `fit`; None if it saw whole proteins.

    Examples
    --------
    >>> from succpred import KnownSiteEvidence, KnownSites
    >>> site, relative = "FIRADLNVPVKDGKVTSDARI", "LIRADLNVPVKEGKVTSDARL"
    >>> known = KnownSites([site], species="Escherichia coli")
    >>> encoder = KnownSiteEvidence(known, modification="succinylation")
    >>> encoder.fit_transform([site, relative])[:, 0].round(2)
    array([0.  , 0.86], dtype=float32)
    """

    def __init__(
        self,
        known: KnownSites,
        *,
        modification: str | None = "auto",
        modifications: Sequence[str] | None = None,
    ) -> None:
        self.known = known
        self.modification = modification
        self.modifications = modifications

    def fit(self, X: SitesLike, y: Any = None) -> Self:
        """Choose the features, and what to hide. y only serves to recognise its own reports."""
        check_known(self.known)
        if isinstance(self.modifications, str):
            raise TypeError(f"modifications is a list, such as [{self.modifications!r}].")
        sites = as_sites(X)
        check_aligned(X, y)
        names = self.known.modifications if self.modifications is None else self.modifications
        self.modifications_ = list(dict.fromkeys(map(modification_name, names)))
        self.modification_, self.hidden_ = self._modification_of_labels(X), []
        if self.modification_ is not None:
            copied = [] if y is None else self._behind_labels(sites, y)
            self.hidden_ = sorted({*self.modification_.split(" or "), *copied})
        return super().fit(sites)

    def transform(self, X: SitesLike) -> Any:
        """Encode all rows at once: in blocks, a long protein would be searched for each."""
        check_is_fitted(self, "peptide_flank_")
        return self.encode(self._prepare(as_sites(X)))

    def feature_names(self) -> list[str]:
        """Name the two features of each modification."""
        words = [re.sub(r"\W+", "_", name) for name in self.modifications_]
        return [f"known_{word}_{kind}" for word in words for kind in ("identity", "elsewhere")]

    def encode(self, sites: Sites) -> np.ndarray:
        """Return the best identity, and the count elsewhere, for each site and modification."""
        return self.known.matches(sites).evidence(self.modifications_, self.hidden_)

    def _modification_of_labels(self, X: SitesLike) -> str | None:
        if self.modification is None:
            return None
        if self.modification == "auto":
            if (name := modification_of(X)) is None:
                raise ValueError(
                    "KnownSiteEvidence must hide the reports that would leak the labels, so it has "
                    "to know their modification. Give X a column `modification`, as read_sites "
                    'does, or pass one to the model, such as modification="succinylation".'
                )
            return name
        name = modification_name(self.modification)
        if others := set(modifications_in(X)) - {name}:
            raise ValueError(
                f"KnownSiteEvidence has modification={self.modification!r}, but the labels are of "
                f'{", ".join(sorted(others))}. Set it to "auto".'
            )
        return name

    def _behind_labels(self, sites: Sites, y: Any) -> list[str]:
        """Name the modifications whose reports of these very sites are as good as the labels."""
        label = pd.factorize(column_or_1d(y))[0]
        found = self.known.lookup(sites).query("same_site")
        names = []
        for name, reports in found.groupby("modification"):
            reported = np.isin(np.arange(len(sites)), reports.index)
            # The reports may cover only some of the proteins, such as one species'.
            covered = np.isin(sites.owner, sites.owner[reported]) | (
                sites.peptide_flank is not None
            )
            by_class = pd.Series(reported[covered]).groupby(label[covered]).agg(["mean", "sum"])
            if ((by_class["mean"] >= SHARE_OF_LABELS) & (by_class["sum"] >= MIN_LABELS)).any():
                names.append(str(name))
        return names
