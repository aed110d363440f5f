"""Download proteins from UniProt's REST service.

The addresses and status codes follow UniProt's help page `api_retrieve_entries`. Three further
behaviours are taken from the service's source code (ebi-uniprot/uniprot-rest-api):

- An entry name or a merged accession is redirected.
- A deleted or demerged accession gets an empty response.
- The isoform `X-1` is answered with the entry `X` if UniProt has no such isoform.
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
    """Download protein sequences from UniProt (CC BY 4.0), and cache them.

    An accession that is not in UniProt raises an error. An accession that was merged into another
    entry returns that entry's sequence, with a warning. Each uncached protein takes one request, so
    use `fetch_proteome` for thousands of proteins.

    Read more in the [user guide](../data.md#proteins-by-accession).

    Parameters
    ----------
    accessions : str or list of str
        Accessions such as "P31040", isoforms such as "P31040-2", or entry names such as
        "SDHA_HUMAN".

    Returns
    -------
    dict
        Maps UniProt's names, such as `sp|P31040|SDHA_HUMAN`, to sequences, in the order given. Each
        name contains the accession or entry name that you asked for, so it matches the names in
        your table of sites.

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
            "Use identifiers such as P04637 or P53_HUMAN. Gene names are not accepted."
        )
    entries = {text: _entry(text) for text in progress(wanted, "Downloading", unit=" proteins")}
    if missing := [text for text, entry in entries.items() if not entry]:
        raise ValueError(
            f"UniProt has no sequence for {first_few(missing, 20)}. An entry may have been deleted "
            "or demerged: check its page at uniprot.org."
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
    """Return UniProt's name, with the requested accession or entry name substituted into it."""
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
    with suppress(OSError):  # an unwritable cache only costs another request
        store(path, gzip.compress(content))
    return dict(read_proteins(io.BytesIO(content)))


def download_fasta(query: str, path: Path, absent: tuple[int, ...] = ()) -> tuple[bytes, str]:
    """Download and validate FASTA from UniProt, and return it with its release.

    `path` is the missing local file, for the error message. The content is empty if the response is
    empty, or if its status code is in `absent`.
    """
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
        advice = " The server is busy, so try again later." * (reply.status_code in busy)
        raise OSError(f"UniProt answered {url} with {reply.status_code} {reply.reason}.{advice}")
    try:
        # There is no hash to check, so parse the response to avoid caching an error page.
        for _, sequence in fasta_records(text_lines(io.BytesIO(content))):
            clean_sequence(sequence)
    except ValueError as error:
        raise OSError(f"{url} did not send proteins ({error}). Try again later.") from error
    return content, reply.headers.get("X-UniProt-Release", "")
