"""UniProt's text entries and GFF, in which a feature counts as a row.

Checked against the real entries in the tests of github.com/biopython/biopython.
"""

import io
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from succpred.io._report import OTHER_RESIDUES, Outcome, Report
from succpred.names import modification_name

_OTHER_FEATURES = "other features"
_PUBMED = re.compile(r"(?:PubMed|PMID):(\d+)")


def read_uniprot(lines: Iterable[str]) -> Iterator[Outcome]:
    """List the modified and cross-linked lysines of each entry."""
    from Bio import SwissProt

    for text in _entries(lines):
        try:
            entry = SwissProt.read(io.StringIO(text))
        except (ValueError, AssertionError, IndexError) as error:
            raise ValueError(f"the entry {text[:30]!r} is not UniProt text ({error})") from None
        species = re.split(r" \(|\.$", entry.organism)[0]
        for feature in entry.features:
            at = feature.location
            # A position may be unknown, or refer to another isoform (`at.ref`).
            is_one = isinstance(at.start, int) and isinstance(at.end, int) and len(at) == 1
            if feature.type not in ("MOD_RES", "CROSSLNK"):
                yield _OTHER_FEATURES
            elif not is_one or at.ref or at.end > 10**9:
                yield "sites with no position in this sequence"
            else:
                note = feature.qualifiers.get("note") or feature.qualifiers.get("description", "")
                site = Report(entry.accessions[0], int(at.end), species=species)
                note = note.split(". {")[0].rstrip(".")
                yield _site(site._replace(sequence=entry.sequence), note, str(feature.qualifiers))


def _entries(lines: Iterable[str]) -> Iterator[str]:
    entry = []
    for line in filter(str.strip, lines):
        entry.append(line.rstrip() + "\n")
        if line.startswith("//"):
            yield "".join(entry)
            entry = []
    if entry:
        raise ValueError("the last entry is cut off before its //")


def read_gff(lines: Iterable[str]) -> Iterator[Outcome]:
    """List the modified and cross-linked lysines of a GFF file."""
    for number, line in enumerate(lines, 1):
        if line.startswith("##FASTA"):
            break
        if line.startswith("#") or not line.strip():
            continue
        cells = [" ".join(cell.split()).strip('"') for cell in line.split("\t")]
        if len(cells) < 8 or not re.fullmatch(r"\d{1,9}", cells[3]):
            raise ValueError(f"line {number} is not GFF, which has nine tab-separated columns")
        attributes = "".join(cells[8:9])
        note = unquote("".join(re.findall("Note=([^;]*)", attributes)))
        is_site = cells[2] in ("Modified residue", "Cross-link") and cells[3] == cells[4]
        yield (
            _site(Report(cells[0], int(cells[3])), note, attributes) if is_site else _OTHER_FEATURES
        )


def _site(site: Report, note: str, evidence: str) -> Outcome:
    # In a cross-link such as (Gly-Lys), the residue of this protein comes first.
    link = re.search(r"\(([A-Z][a-z]{2})-[A-Z][a-z]{2}\)", note)
    if not (link[1] == "Lys" if link else "lysine" in note.split(";")[0].lower()):
        return OTHER_RESIDUES
    study = ";".join(dict.fromkeys(_PUBMED.findall(evidence)))
    return [site._replace(modification=modification_name(note.split(";")[0]), study=study)]
