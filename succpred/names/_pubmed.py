"""PubMed ids as spreadsheets write them."""

import re

_WITH_SEPARATORS = re.compile(r"\b([1-9]\d?)([,.'\s])(\d{3})\2(\d{3})\b")


def without_thousands_separators(pubmed_ids: str) -> str:
    """Remove the separators that a spreadsheet added to PubMed ids, as in `23,954,790`."""
    return _WITH_SEPARATORS.sub(r"\1\3\4", pubmed_ids)
