"""FASTA that carries its sites: `#70` in the header, or `#` after each modified lysine."""

import re
from collections.abc import Iterable
from itertools import accumulate

from succpred.io._fasta import fasta_records, record_name
from succpred.io._listing import ListedSite, Listing
from succpred.io._proteins import clean_proteins

_IN_HEADER = re.compile(r"#K?(\d{1,9})\b")
_ONLY_NUMBERS = re.compile(r"(?:[\s,;]+#?K?\d{1,9})+[\s,;]*")


def read_marked_fasta(lines: Iterable[str]) -> Listing:
    """List the marked sites. Proteins with no mark are left out."""
    records = list(fasta_records(lines))
    header_style = any(_IN_HEADER.search(title) for title, _ in records)
    listing, proteins = Listing(), []
    for title, text in records:
        word = record_name(title)
        name, rest = _IN_HEADER.split(word)[0], title.lstrip().removeprefix(word)
        positions = _IN_HEADER.findall(title)
        if header_style and _ONLY_NUMBERS.fullmatch(rest):  # where a `#` was forgotten
            positions += re.findall(r"\d+", rest)
        pieces = "".join(text.split()).split("#")
        positions += accumulate(map(len, pieces[:-1]))
        listing.sites += [ListedSite(name, int(position)) for position in positions]
        listing.left_out["proteins with no marked site"] += not positions
        proteins.append((name, "".join(pieces)))
    listing.sequences = dict(clean_proteins(proteins))
    if not listing.sites:
        raise ValueError(
            "no site is marked, by #70 in a header or # after a K. For unlabelled proteins use "
            "lysine_sites; for files of peptides pass negatives="
        )
    return listing
