"""Making worker processes exit when the command does."""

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
        parallel_config("loky", initializer=_exit_when_closed, initargs=(reader,)),
        redirect_stdout(io.StringIO()),  # loky flushes stdout, which fails if it is closed
    ):
        yield


@cache
def _lifeline() -> tuple[Any, Any]:
    """Return a pipe that is never written to, and closes only when this process ends.

    Each worker waits on the pipe, and exits when it closes. Watching the parent's process id would
    not work, because on Windows that id outlives the parent.
    """
    return multiprocessing.Pipe(duplex=False)


def _exit_when_closed(reader: Any) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            reader.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
