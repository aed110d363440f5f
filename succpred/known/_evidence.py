"""An encoder that turns published reports of sites into features."""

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

# The labels are assumed to derive from a modification's reports if those cover at least this
# fraction of one class, and at least MIN_LABELS rows.
MIN_FRACTION_OF_CLASS = 0.9
MIN_LABELS = 10


class KnownSiteEvidence(SiteEncoder):
    """Encode the published reports about a lysine and its protein, without leaking its label.

    Each modification gives two features. `known_<modification>_identity` is the highest window
    identity of any report that matches the lysine, in this protein or a homologue, or 0 if there is
    none. `known_<modification>_elsewhere` is the number of other lysines in the protein that have
    such a report.

    The labels of a public data set are themselves published reports. To prevent label leakage, the
    encoder ignores these reports from the protein's own species:

    - all reports of `modification`, under any accession and from any source;
    - reports of other modifications that come only from papers which also report `modification`,
      since they may have been measured in the same sample.

    A protein's species is inferred from the known proteins that have its sequence, not from its
    name. That is not possible for a peptide, so any report with at least 90% identity is treated as
    coming from the peptide's own species.

    Read more in the [user guide](../known.md#use-the-reports-as-features).

    Parameters
    ----------
    known : KnownSites
        The published reports. They are stored with the encoder.
    modification : str or None, default="auto"
        The modification that the labels describe. "auto" uses the model's modification or X's
        column `modification`, and raises an error if there is neither. If `fit` finds that y
        closely follows the reports of another modification, those are ignored too. None ignores no
        reports, which is correct only if the labels are not part of `known` in any way, such as
        those of a later study.
    modifications : list of str, default=None
        The modifications to compute features for, whether or not they have reports. By default, all
        those in `known`.

    Attributes
    ----------
    modification_ : str or None
        The modification that the labels describe.
    modifications_ : list of str
        The modifications that have features.
    hidden_ : list of str
        The modifications whose reports from a protein's own species are ignored.
    peptide_flank_ : int or None
        The flank of the peptides seen in `fit`, or None if X had whole proteins.

    Examples
    --------
    >>> from succpred import KnownSiteEvidence, KnownSites
    >>> site, homologue = "FIRADLNVPVKDGKVTSDARI", "LIRADLNVPVKEGKVTSDARL"
    >>> known = KnownSites([site], species="Escherichia coli")
    >>> encoder = KnownSiteEvidence(known, modification="succinylation")
    >>> encoder.fit_transform([site, homologue])[:, 0].round(2)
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
        """Choose the features, and the reports that must be ignored.

        Parameters
        ----------
        X : site table or peptides of length n_sites
            The training sites.
        y : array-like of shape (n_sites,), default=None
            The labels. They are used only to detect reports that would leak them.

        Returns
        -------
        self : KnownSiteEvidence
            The fitted encoder.
        """
        check_known(self.known)
        if isinstance(self.modifications, str):
            raise TypeError(f"modifications must be a list, such as [{self.modifications!r}].")
        sites = as_sites(X)
        check_aligned(X, y)
        names = self.known.modifications if self.modifications is None else self.modifications
        self.modifications_ = list(dict.fromkeys(map(modification_name, names)))
        self.modification_, self.hidden_ = self._modification_of_labels(X), []
        if self.modification_ is not None:
            leaking = [] if y is None else self._modifications_matching_labels(sites, y)
            self.hidden_ = sorted({*self.modification_.split(" or "), *leaking})
        return super().fit(sites)

    def transform(self, X: SitesLike) -> Any:
        """Compute the features of each site.

        Parameters
        ----------
        X : site table or peptides of length n_sites
            The sites to encode.

        Returns
        -------
        ndarray of shape (n_sites, 2 * n_modifications)
            For each of `modifications_`, the `identity` and `elsewhere` features.
        """
        check_is_fitted(self, "peptide_flank_")
        # Unlike other encoders, this one takes all rows at once. In blocks, a long protein would be
        # searched again for every block.
        return self.encode(self._prepare(as_sites(X)))

    def feature_names(self) -> list[str]:
        """Return the names of the features, two for each modification."""
        words = [re.sub(r"\W+", "_", name) for name in self.modifications_]
        return [f"known_{word}_{kind}" for word in words for kind in ("identity", "elsewhere")]

    def encode(self, sites: Sites) -> np.ndarray:
        """Return the features of validated sites, in the order of `feature_names`."""
        return self.known.matches(sites).evidence(self.modifications_, self.hidden_)

    def _modification_of_labels(self, X: SitesLike) -> str | None:
        if self.modification is None:
            return None
        if self.modification == "auto":
            if (name := modification_of(X)) is None:
                raise ValueError(
                    "KnownSiteEvidence must ignore the reports that would leak the labels, so it "
                    "has to know their modification. Give X a column `modification`, as read_sites "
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

    def _modifications_matching_labels(self, sites: Sites, y: Any) -> list[str]:
        """Return the modifications whose reports of these sites nearly reproduce one class of y."""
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
            if (
                (by_class["mean"] >= MIN_FRACTION_OF_CLASS) & (by_class["sum"] >= MIN_LABELS)
            ).any():
                names.append(str(name))
        return names
