"""Worker processes that end with the command."""

import io
import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from functools import cache
from typing import Any


@contextmanager
def attached_workers() -> Iterator[None]:
    """Make joblib's workers end when this process does, even if it is killed without warning."""
    from joblib import parallel_config

    reader, _ = _lifeline()
    with (
        parallel_config("loky", initializer=_end_with, initargs=(reader,)),
        redirect_stdout(io.StringIO()),  # which loky flushes, even if it is closed
    ):
        yield


@cache
def _lifeline() -> tuple[Any, Any]:
    """Return a pipe that nothing is written to, and that only the end of this process closes.

    The parent's process id would not do, since on Windows it outlives the parent.
    """
    return multiprocessing.Pipe(duplex=False)


def _end_with(reader: Any) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            reader.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
