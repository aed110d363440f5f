"""The cache file of a `KnownSites` and its search index.

The file is memory-mapped, so a search loads only the parts that it reads. The field names of the
index classes are part of the format: after changing them, raise `CACHE_VERSION` in
`succpred.datasets._known`.
"""

import io
import zlib
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from succpred.known._known_sites import KnownSites
from succpred.known._proteins import ProteinIndex
from succpred.known._windows import WindowIndex
from succpred.runtime import written_whole

_VALID_CHECKSUM = 0x2144DF1C  # the CRC-32 of any data that ends with its own CRC-32


def write_indexed(known: KnownSites, path: Path) -> None:
    """Write a collection and its index as one NumPy record, followed by a CRC-32 checksum."""
    search = known._search
    parts = known.__getstate__() | _flat("windows", search.windows) | _flat("tiles", search.tiles)
    fields = [(name, np.asarray(part).dtype, np.shape(part)) for name, part in parts.items()]
    np.save(content := io.BytesIO(), np.array(tuple(parts.values()), np.dtype(fields, align=True)))
    with written_whole(path) as file:
        file.write(content.getbuffer())
        file.write(zlib.crc32(content.getbuffer()).to_bytes(4, "little"))


def read_indexed(path: Path) -> KnownSites:
    """Read a file made by `write_indexed`. Raises OSError if it is missing or damaged."""
    with path.open("rb") as file:
        checksum = 0
        for block in iter(partial(file.read, 2**18), b""):
            checksum = zlib.crc32(block, checksum)
    if checksum != _VALID_CHECKSUM or path.stat().st_size == 4:
        raise OSError(f"The cache file {path} is damaged. Delete it to have it rebuilt.")
    record = np.asarray(np.load(path, mmap_mode="r"))
    parts = {name: record[name] for name in record.dtype.names or ()}
    known = KnownSites.__new__(KnownSites)
    known.__setstate__(parts)
    known._search.windows = _nested("windows", WindowIndex, parts)
    known._search.tiles = _nested("tiles", ProteinIndex, parts)
    return known


def _flat(name: str, part: Any) -> dict[str, np.ndarray]:
    """Flatten nested named tuples of arrays into a dict with dotted keys."""
    if isinstance(part, np.ndarray):
        return {name: part}
    inner = (_flat(f"{name}.{field}", value) for field, value in part._asdict().items())
    return {key: array for arrays in inner for key, array in arrays.items()}


def _nested(name: str, kind: Any, parts: dict[str, np.ndarray]) -> Any:
    """Rebuild the named tuple `kind` from the dict that `_flat` made."""
    if kind is np.ndarray:
        return parts[name]
    return kind(
        *(_nested(f"{name}.{f}", inner, parts) for f, inner in get_type_hints(kind).items())
    )
