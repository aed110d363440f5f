"""Read bytes or lines from a path or an open file, which may be gzipped or zipped."""

import codecs
import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

TextSource = str | os.PathLike[str] | IO[Any]

MAX_LINE_LENGTH = 10_000_000
ZIP_MAGIC = b"PK\x03\x04"


def _as_cp1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# Bytes that are not valid UTF-8 are decoded as Windows-1252, which Excel uses, anywhere in a file.
codecs.register_error("succpred.cp1252", _as_cp1252)


def source_name(source: Any) -> str:
    """Return the name of a source, for use in messages."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(
        source.name if isinstance(source, io.IOBase) and hasattr(source, "name") else "input"
    )


@contextmanager
def unpacked(source: TextSource) -> Iterator[Any]:
    """Open a source, decompressing it if necessary. A file that is passed open is left open."""
    with ExitStack() as stack:

        def buffered(raw: Any) -> Any:
            reader = io.BufferedReader(raw, 1 << 16)
            stack.callback(reader.detach)
            return reader

        file: Any = source
        if isinstance(source, str | os.PathLike):
            file = stack.enter_context(Path(source).expanduser().open("rb"))
        elif not hasattr(file, "read"):
            raise TypeError(f"Expected a path or an open file; got {type(file).__name__}.")
        if not isinstance(file, io.TextIOBase):
            file = buffered(file)
        try:
            if head(file, 4) == ZIP_MAGIC and (member := _only_member(file)):
                file = buffered(stack.enter_context(member))
            if head(file, 2) == b"\x1f\x8b":
                file = buffered(gzip.GzipFile(fileobj=file))
            yield file
        except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"the compressed file is damaged or truncated ({error})") from None


def head(file: Any, size: int) -> bytes:
    """Return the first bytes of a file from `unpacked`, without consuming them."""
    return file.peek(size)[:size] if hasattr(file, "peek") else b""


def _only_member(file: Any) -> IO[bytes] | None:
    if not file.seekable():
        raise ValueError(
            "a zip file or workbook cannot be read from a pipe; save it as a file first"
        )
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, OSError):
        raise ValueError("this is not a readable xlsx workbook or zip file") from None
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if "[Content_Types].xml" in names:  # a workbook, which is a zip file itself
        file.seek(0)
        return None
    names = [name for name in names if not Path(name).name.startswith(".")]  # macOS adds these
    if len(names) != 1:
        raise ValueError(
            f"the zip file holds {len(names)} files, such as {names[:3]}; unzip it and pass one "
            "file"
        )
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # a password, or an unusual compression
        raise ValueError(f"the zip file cannot be opened ({error}); unzip it first") from None


def decoded_lines(file: Any) -> Iterator[str]:
    """Yield the lines of an unpacked file."""
    with ExitStack() as stack:
        if not isinstance(file, io.TextIOBase):
            is_wide = head(file, 2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            file = io.TextIOWrapper(file, "utf-16" if is_wide else "utf-8", "succpred.cp1252")
            stack.callback(file.detach)
        while line := file.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH:
                raise ValueError(f"a line is past the limit of {len(line):,} characters")
            if "\0" in line:
                raise ValueError("this is not text in UTF-8, UTF-16 or Windows-1252")
            # Concatenated files keep their byte order marks, and web pages have no-break spaces.
            yield line.lstrip("\ufeff").replace("\xa0", " ")


def text_lines(source: TextSource) -> Iterator[str]:
    """Yield the lines of a text file, which may be gzipped or alone in a zip file."""
    with unpacked(source) as file:
        yield from decoded_lines(file)


@contextmanager
def errors_name(source: Any) -> Iterator[None]:
    """Prefix the message of any `ValueError` with the name of the source."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{source_name(source)}: {error}") from None
