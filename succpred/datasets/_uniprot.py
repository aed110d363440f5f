"""Proteins from UniProt's REST service.

Its help page `api_retrieve_entries` gives the addresses and statuses, and the service's source
(ebi-uniprot/uniprot-rest-api) the rest: an entry name or a merged accession is redirected, a
deleted or split one gets an empty reply, and `X-1` gets `X` where no such isoform is held.
"""

import gzip
import io
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from succpred.datasets._download import OFFLINE, TIMEOUT, store
from succpred.names import accession
from succpred.runtime import cache_home, progress
from succpred.sequences import fasta_records, read_proteins, text_lines
from succpred.sites import clean_sequence, first_few

UNIPROT_URL = "https://rest.uniprot.org/uniprotkb/"
_ACCESSION = r"(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:-\d{1,3})?"
_ENTRY_NAME = r"[A-Z\d]{1,10}_[A-Z\d]{1,5}"


def fetch_proteins(accessions: str | Iterable[str]) -> dict[str, str]:
    """Get proteins from UniProt (CC BY 4.0), and keep them in the cache.

    An accession that UniProt lacks is an error. One that was merged into another entry gives that
    entry's sequence, with a warning. Each new protein takes a request, so for thousands use
    `fetch_proteome`.

    Parameters
    ----------
    accessions : str or list of str
        Such as "P31040", the isoform "P31040-2" or the entry name "SDHA_HUMAN".

    Returns
    -------
    dict
        Sequences in the order given, by UniProt's name, such as `sp|P31040|SDHA_HUMAN`. The name
        always holds the accession or entry name that you gave, so that your sites find it.

    Examples
    --------
    >>> list(fetch_proteins(["P31040"]))  # doctest: +SKIP
    ['sp|P31040|SDHA_HUMAN']
    """
    given = accessions.replace(",", " ").split() if isinstance(accessions, str) else accessions
    wanted = list(dict.fromkeys(accession(str(text).strip()).upper() for text in given))
    form = re.compile(f"{_ACCESSION}|{_ENTRY_NAME}", re.ASCII)
    if wrong := [repr(text) for text in wanted if not form.fullmatch(text)]:
        raise ValueError(
            f"These are not UniProt accessions or entry names: {first_few(wrong)}. "
            "Give such as P04637 or P53_HUMAN; a gene's name is not enough."
        )
    entries = {text: _entry(text) for text in progress(wanted, "Downloading", unit=" proteins")}
    if missing := [text for text, entry in entries.items() if not entry]:
        raise ValueError(
            f"UniProt has no sequence for {first_few(missing, 20)}. An entry may have been deleted "
            "or split, which its page at uniprot.org tells."
        )
    proteins, merged = {}, []
    for text, entry in entries.items():
        for name, sequence in entry.items():
            proteins[_name_with(text, name)] = sequence
            # The canonical isoform, X-1, is the entry X itself.
            if not {text, text.removesuffix("-1")} & set(name.split("|")):
                merged.append(f"{text} is now {name}")
    if merged:
        warnings.warn(f"{first_few(merged, 20)}. Positions may have changed.", stacklevel=2)
    return proteins


def _name_with(asked: str, name: str) -> str:
    """Put the accession or entry name that was asked for in its place in UniProt's name."""
    if len(fields := name.split("|")) != 3:
        return asked
    fields[2 if "_" in asked else 1] = asked
    return "|".join(fields)


def _entry(text: str) -> dict[str, str]:
    path = cache_home() / "uniprot" / f"{text}.fasta.gz"
    with suppress(OSError, ValueError):  # missing or damaged
        return dict(read_proteins(path))
    content, _ = download_fasta(f"{text}.fasta", path, absent=(400, 404, 410))
    if not content:
        return {}
    with suppress(OSError):  # a cache that cannot be written costs only another request
        store(path, gzip.compress(content))
    return dict(read_proteins(io.BytesIO(content)))


def download_fasta(query: str, path: Path, absent: tuple[int, ...] = ()) -> tuple[bytes, str]:
    """Return UniProt's checked answer and release, for want of `path`. It is empty if `absent`."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    url, busy = UNIPROT_URL + query, [429, 500, 502, 503, 504]
    retry = Retry(5, connect=1, status_forcelist=busy, backoff_factor=1, retry_after_max=60)
    try:
        with requests.Session() as session:
            session.mount(UNIPROT_URL, HTTPAdapter(max_retries=retry.new(raise_on_status=False)))
            reply = session.get(url, stream=True, timeout=TIMEOUT)
            content = b"".join(progress(reply.iter_content(2**20), "Downloading", unit=" MB"))
    except (OSError, ValueError) as error:  # a malformed proxy address raises the second
        raise OSError(OFFLINE.format(need=f"{path} is missing", url=url, error=error)) from error
    if reply.status_code in absent or (reply.ok and not content):
        return b"", ""
    if not reply.ok:
        advice = " It is busy, so try again later." * (reply.status_code in busy)
        raise OSError(f"UniProt answered {url} with {reply.status_code} {reply.reason}.{advice}")
    try:
        # With no hash to go by, this is what keeps an error page from being stored.
        for _, sequence in fasta_records(text_lines(io.BytesIO(content))):
            clean_sequence(sequence)
    except ValueError as error:
        raise OSError(f"{url} did not send proteins ({error}). Try again later.") from error
    return content, reply.headers.get("X-UniProt-Release", "")
