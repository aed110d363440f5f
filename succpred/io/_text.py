"""Lines of text from a path or an open file, plain or gzipped."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

TextSource = str | os.PathLike[str] | IO[Any]

MAX_LINE_LENGTH = 10_000_000
_GZIP_MAGIC = b"\x1f\x8b"


def source_name(source: Any) -> str:
    """Name a source in a message."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(
        source.name if isinstance(source, io.IOBase) and hasattr(source, "name") else "input"
    )


def text_lines(source: TextSource) -> Iterator[str]:
    """Yield the lines of UTF-8 text. A file that was given open stays open."""
    with ExitStack() as stack:
        file: Any = source
        if isinstance(source, str | os.PathLike):
            file = stack.enter_context(Path(source).expanduser().open("rb"))
        elif not hasattr(file, "read"):
            raise TypeError(f"Expected a path or an open file; got {type(file).__name__}.")
        if not isinstance(file, io.TextIOBase):
            if not hasattr(file, "peek"):
                file = io.BufferedReader(file)
                stack.callback(file.detach)
            if file.peek(2).startswith(_GZIP_MAGIC):
                file = gzip.GzipFile(fileobj=file)
            file = io.TextIOWrapper(file, encoding="utf-8-sig")
            stack.callback(file.detach)
        try:
            while line := file.readline(MAX_LINE_LENGTH):
                if len(line) == MAX_LINE_LENGTH:
                    raise ValueError(f"a line is past the limit of {len(line):,} characters")
                if "\0" in line:
                    raise UnicodeError
                yield line.lstrip("\ufeff")  # files joined with `cat` keep each one's mark
        except UnicodeError:
            raise ValueError("this is not UTF-8 text; unzip it, or save it as UTF-8") from None
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"the gzip file is damaged or cut off ({error})") from None


@contextmanager
def errors_name(source: Any) -> Iterator[None]:
    """Put a source's name before the message of any `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{source_name(source)}: {error}") from None
