"""Caching computed tracks in memory and, for slow sources, on disk."""

import hashlib
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from filelock import FileLock, Timeout
from joblib import Parallel, delayed

from succpred.runtime import cache_home, progress, written_whole

Tracks = dict[str, np.ndarray]
Compute = Callable[[str], Tracks]
Found = Iterator[tuple[str, Tracks]]

MEMORY_LIMIT = 512 * 2**20
DISK_FORMAT = "v1"
UNCOMPRESSED = "residues"  # whole embeddings: compression saves little, and slows reading


def cache_folder() -> Path:
    """Return the folder of the disk cache."""
    return cache_home() / DISK_FORMAT


def file_stamp(path: Path) -> tuple[object, ...]:
    """Return a value that changes whenever the file changes, without reading the file."""
    status = path.stat()
    return str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def hashed_name(text: str) -> str:
    """Return a name for `text` that is safe as a file name."""
    return hashlib.sha256(text.encode()).hexdigest()[:40]


class MemoryCache:
    """A thread-safe cache of the most recently used tracks, up to `limit` bytes."""

    def __init__(self, limit: int) -> None:
        self.entries: LRUCache[tuple[str, str], Tracks] = LRUCache(limit, _size)
        self._lock = threading.Lock()

    def get(self, key: tuple[str, str]) -> Tracks | None:
        with self._lock:
            return self.entries.get(key)

    def put(self, key: tuple[str, str], tracks: Tracks) -> None:
        for values in tracks.values():
            values.flags.writeable = False  # every caller gets these same arrays
        with self._lock, suppress(ValueError):  # raised if the entry is larger than the cache
            self.entries[key] = tracks


def _size(tracks: Tracks) -> int:
    return sum(values.nbytes + 200 for values in tracks.values())  # 200: an array's own header


memory = MemoryCache(MEMORY_LIMIT)


def cached_in_memory(
    sequences: Iterable[str], key: str, compute: Callable[[list[str]], Found]
) -> Found:
    """Yield each distinct sequence with its tracks, using the memory cache.

    `key` must identify everything other than the sequence that the tracks depend on. `compute` is
    called with the sequences that are not in the cache, and yields them with their tracks.
    """
    missing = []
    for sequence in dict.fromkeys(sequences):
        if (tracks := memory.get((key, sequence))) is None:
            missing.append(sequence)
        else:
            yield sequence, tracks
    if missing:
        steps = progress(compute(missing), "Profiles", total=len(missing), unit="protein")
        for sequence, tracks in steps:
            memory.put((key, sequence), tracks)
            yield sequence, tracks


def cached_on_disk(sequences: Iterable[str], key: str, compute: Compute, n_jobs: int = 1) -> Found:
    """Yield each distinct sequence with `compute(sequence)`, cached in memory and on disk."""

    def obtain(missing: list[str]) -> Found:
        # The first pass skips sequences that another process has locked, so that processes share
        # the work. The second pass waits for those.
        for wait in (False, True):
            parallel = Parallel(n_jobs, backend="threading", return_as="generator")
            results = parallel(delayed(_load_or_compute)(key, s, compute, wait) for s in missing)
            asked, missing = missing, []
            for sequence, tracks in zip(asked, results, strict=True):
                if tracks is None:
                    missing.append(sequence)
                else:
                    yield sequence, tracks

    return cached_in_memory(sequences, key, obtain)


def entry_path(key: str, sequence: str) -> Path:
    """Return where the disk cache keeps a sequence's tracks."""
    return cache_folder() / hashed_name(key) / f"{hashed_name(sequence)}.npz"


def _load_or_compute(key: str, sequence: str, compute: Compute, wait: bool) -> Tracks | None:
    path = entry_path(key, sequence)
    if tracks := read_entry(path):
        return tracks
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_suffix(".lock"), timeout=-1 if wait else 0):
            if not (tracks := read_entry(path)):
                tracks = compute(sequence)
                save = np.savez if UNCOMPRESSED in tracks else np.savez_compressed
                with written_whole(path) as file:
                    save(file, allow_pickle=False, names=list(tracks), **tracks)
            return tracks
    except Timeout:
        return None


def read_entry(path: Path) -> Tracks | None:
    """Return the tracks in a file of the disk cache, or None if it is missing or damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():
                return None
        with np.load(path) as arrays:
            return {str(name): arrays[name] for name in arrays["names"]}
    except Exception:  # missing, or damaged in any of the ways that zip, zlib and npy report
        return None
