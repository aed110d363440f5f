"""Public files, downloaded once and checked against pinned hashes."""

import csv
import gzip
import hashlib
import os
import zlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from succpred.runtime import progress, written_whole

BASE_URL = "https://raw.githubusercontent.com/"
TIMEOUT = 120  # seconds of silence


@cache
def origins() -> dict[str, dict[str, str]]:
    """For each file, its origin and the hash of its uncompressed content."""
    lines = (files("succpred.datasets") / "origins.tsv").read_text(encoding="utf-8").splitlines()
    return {row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}


def data_home() -> Path:
    """Return the folder of downloads.

    Returns
    -------
    Path
        `$SUCCPRED_DATA`, or else a folder in the user's cache.

    See Also
    --------
    fetch_file : The path of one download.

    Examples
    --------
    >>> (data_home() / "hasan").name
    'hasan'
    """
    return Path(
        os.environ.get("SUCCPRED_DATA") or user_cache_path("succpred") / "data"
    ).expanduser()


def fetch_file(name: str) -> Path:
    """Return the path of a pinned file.

    It is downloaded unless `data_home()` holds it intact; then nothing is written.

    Parameters
    ----------
    name : str
        The file's path under `data_home()`, as listed in `succpred/datasets/origins.tsv`.

    Returns
    -------
    Path

    See Also
    --------
    data_home : The folder of downloads.

    Examples
    --------
    >>> fetch_file("plmd/Glutarylation.elm").stat().st_size  # doctest: +SKIP
    388835
    """
    if name not in origins():
        raise ValueError(f"There is no pinned file {name!r}. Choose from {list(origins())}.")
    path, sha256 = data_home() / name, origins()[name]["sha256"]
    if path.exists() and _digest(path.read_bytes(), name) == sha256:
        return path
    url = BASE_URL + quote(origins()[name]["origin"])
    state = "does not have the expected SHA-256 hash" if path.exists() else "is missing"
    content, _ = download(url, f"{path} {state}")
    if _digest(content, url) != sha256:
        raise OSError(f"{url} does not have the pinned SHA-256 hash: not used.")
    store(path, gzip.decompress(content) if url.endswith(".gz") else content)
    return path


def download(url: str, need: str) -> tuple[bytes, Mapping[str, str]]:
    """Return the content and headers at `url`. An error starts with `need`."""
    import requests

    try:
        with requests.get(url, stream=True, timeout=TIMEOUT) as response:
            response.raise_for_status()
            parts = progress(response.iter_content(2**20), "Downloading", unit=" MB")
            return b"".join(parts), response.headers
    except (OSError, ValueError) as error:  # a malformed proxy address raises the second
        raise OSError(
            f"{need}, and {url} could not be downloaded ({type(error).__name__}: {error}). If this "
            "machine is offline, copy the data from another and point $SUCCPRED_DATA at it."
        ) from error


def store(path: Path, content: bytes) -> None:
    """Write a download, compressed if its name says so."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as file:
        file.write(gzip.compress(content, 6) if path.suffix == ".gz" else content)


def _digest(content: bytes, name: str) -> str | None:
    try:
        content = gzip.decompress(content) if name.endswith(".gz") else content
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return None
    return hashlib.sha256(content).hexdigest()
