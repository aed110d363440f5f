"""Download public files once, and verify them against their recorded SHA-256 hashes.

A *pinned* file is one whose address (a fixed commit) and hash are listed in `origins.tsv`.
"""

import csv
import gzip
import hashlib
import os
import socket
import zlib
from contextlib import suppress
from functools import cache
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import URLError
from urllib.parse import quote

from platformdirs import user_cache_path

from succpred.runtime import written_whole

BASE_URL = "https://raw.githubusercontent.com/"
TIMEOUT = 120  # seconds without a response
OFFLINE = (
    "{need}, and {url} could not be downloaded ({error!r}). If this machine is offline, copy the "
    "file from another machine. $SUCCPRED_DATA and $SUCCPRED_CACHE set where files are kept."
)


@cache
def origins() -> dict[str, dict[str, str]]:
    """Return the row of `origins.tsv` for each pinned file: its address and its hash."""
    lines = (files("succpred.datasets") / "origins.tsv").read_text(encoding="utf-8").splitlines()
    return {row["file"]: row for row in csv.DictReader(lines, delimiter="\t")}


def data_home() -> Path:
    """Return the folder in which downloaded data sets are kept.

    Returns
    -------
    Path
        `$SUCCPRED_DATA` if it is set, or else a folder in the user's cache.
    """
    return Path(
        os.environ.get("SUCCPRED_DATA") or user_cache_path("succpred") / "data"
    ).expanduser()


def fetch_file(name: str) -> Path:
    """Return the local path of one of the public data files, downloading it if necessary.

    If `data_home()` already has the file with the expected SHA-256 hash, nothing is downloaded or
    written.

    Parameters
    ----------
    name : str
        The file's path under `data_home()`, as listed in `succpred/datasets/origins.tsv`.

    Returns
    -------
    Path
        The verified file.
    """
    if name not in origins():
        raise ValueError(
            f"{name!r} is not one of succpred's data files. Choose from {list(origins())}."
        )
    path, sha256 = data_home() / name, origins()[name]["sha256"]
    if path.exists() and _is_intact(path.read_bytes(), sha256):
        return path
    from sklearn import datasets

    url, timeout = BASE_URL + quote(origins()[name]["origin"]), socket.getdefaulttimeout()
    try:
        socket.setdefaulttimeout(TIMEOUT)  # scikit-learn sets no timeout
        with TemporaryDirectory() as folder:
            content = datasets.fetch_file(url, folder, path.name, sha256).read_bytes()
    except (URLError, HTTPException, ConnectionError, TimeoutError) as error:
        state = "does not have the expected SHA-256 hash" if path.exists() else "is missing"
        raise OSError(OFFLINE.format(need=f"{path} {state}", url=url, error=error)) from error
    finally:
        socket.setdefaulttimeout(timeout)
    must_compress = name.endswith(".gz") and not url.endswith(".gz")
    store(path, gzip.compress(content, 6) if must_compress else content)
    return path


def store(path: Path, content: bytes) -> None:
    """Save a download atomically, creating its folder if necessary."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as file:
        file.write(content)


def _is_intact(content: bytes, sha256: str) -> bool:
    forms = [content]
    with suppress(EOFError, gzip.BadGzipFile, zlib.error):
        forms.append(gzip.decompress(content))
    return any(hashlib.sha256(form).hexdigest() == sha256 for form in forms)
