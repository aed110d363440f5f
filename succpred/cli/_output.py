"""Opening a command's output safely, so that it never overwrites an input."""

import os
import stat
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO, Any


def atomic_output(output: str, *inputs: str | None) -> AbstractContextManager[IO[bytes]]:
    """Open `output`, or standard output for "-", for an all-or-nothing write.

    Nothing is written unless the block succeeds. An output that is one of `inputs` is refused.
    """
    from succpred.runtime import written_whole

    target = path_or_stream(output, "output")
    sources = [path_or_stream(name, "input") for name in inputs if name]
    if (identity := _file_identity(target)) and identity in map(_file_identity, sources):
        name = "standard output" if output == "-" else output
        raise ValueError(f"{name} is the input file; choose another name for the output")
    return written_whole(target)


def path_or_stream(name: str, direction: str) -> Any:
    """Return `name` as a Path or, for "-", the standard "input" or "output" stream."""
    if name != "-":
        return Path(name)
    if (stream := sys.stdin if direction == "input" else sys.stdout) is None:
        raise ValueError(f"standard {direction} is closed")
    return stream.buffer


def _file_identity(file: Any) -> tuple[int, int] | None:
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
    return None
