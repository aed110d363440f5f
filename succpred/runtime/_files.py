"""The location of the cache, and writing files atomically."""

import errno
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from platformdirs import user_cache_path

_MAX_LINKS = 40
_ABANDONED_SECONDS = 3600


def cache_home() -> Path:
    """Return the folder in which slow results are cached."""
    root = os.environ.get("SUCCPRED_CACHE") or user_cache_path("succpred") / "profiles"
    return Path(root).expanduser().absolute()


@contextmanager
def written_whole(target: Path | IO[bytes]) -> Iterator[IO[bytes]]:
    """Open a temporary file, and deliver its content to `target` only once it is complete.

    `target` is a path, whose symbolic links are followed, or an open stream. The temporary file has
    no name while it is being written, so a process that is killed leaves nothing behind. For a
    regular file, it is then copied to a hidden draft beside the target, which is renamed over it.
    """
    if not isinstance(target, Path):
        with TemporaryFile() as spool:
            yield spool
            _copy(spool, target)
    elif opened := _stream(target):
        with opened as stream, written_whole(stream) as spool:
            yield spool
    else:
        path = Path(os.path.realpath(target))
        if not path.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, f"There is no folder {path.parent}", str(target))
        # Renaming would bypass the file's write protection. os.access is always true for root, so
        # the mode is checked too.
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise PermissionError(errno.EACCES, "The file is read-only", str(target))
        _clear_abandoned(path.parent)
        with TemporaryFile(dir=path.parent) as spool:
            yield spool
            _replace(path, spool)


def _stream(path: Path) -> AbstractContextManager[IO[bytes]] | None:
    """Open a device, a pipe or a descriptor such as /dev/fd/1. Return None for a regular file."""
    link = path
    for _ in range(_MAX_LINKS):
        link = Path(os.path.realpath(link.parent), link.name)
        if descriptor := re.fullmatch(r"/(?:dev|proc/.+)/fd/(\d+)", link.as_posix()):
            return os.fdopen(os.dup(int(descriptor[1])), "wb")  # opening its path would empty it
        if not link.is_symlink():
            return path.open("wb") if path.exists() and not path.is_file() else None
        link = link.parent / link.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))


def _copy(spool: IO[bytes], stream: IO[bytes]) -> None:
    spool.seek(0)
    shutil.copyfileobj(spool, stream)
    stream.flush()


def _replace(path: Path, spool: IO[bytes]) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            _copy(spool, file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@cache  # once per process, since the profile cache is a large folder that is written often
def _clear_abandoned(folder: Path) -> None:
    """Delete old drafts left by killed processes. A draft in use exists only during one copy."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
