"""Finding, or building once, the BLAST database that a user names."""

import hashlib
import os
import re
import tempfile
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from succpred.profiles._cache import cache_folder, file_stamp, hashed_name
from succpred.runtime import run_program
from succpred.sequences import errors_name, fasta_records, text_lines


class BlastDatabase(NamedTuple):
    """A database's location, and an `identity` that is used in cache keys.

    BLAST splits paths at spaces, so it is run inside `folder` and given only the quoted `name`.
    """

    folder: Path
    name: str
    identity: str


def blast_database(database: str | os.PathLike[str]) -> BlastDatabase:
    """Resolve a BLAST database or a FASTA file. Its identity changes when its content does."""
    path = Path(database).expanduser().absolute()
    indexes = [index for end in (".pin", ".pal") if (index := Path(f"{path}{end}")).is_file()]
    name = f'"{path.name}"'
    if path.is_file() and not any(i.stat().st_mtime >= path.stat().st_ctime for i in indexes):
        identity = _content_digest(path, file_stamp(path))
        # Copying files also changes their times, so compare the content to see if the index is
        # stale.
        if indexes and _is_index_of(path, name, [*map(file_stamp, indexes), identity]):
            return BlastDatabase(path.parent, name, identity)
        return _indexed(path, identity, is_stale=bool(indexes))
    try:
        if not path.parent.is_dir():
            raise RuntimeError("no such folder")
        report = run_program(
            "blastdbcmd", "-db", name, "-dbtype", "prot", "-info", folder=path.parent
        )
    except RuntimeError as error:
        raise FileNotFoundError(
            f"{database} is neither a FASTA file nor a protein BLAST database. Get one with "
            "`update_blastdb --decompress swissprot`, or download uniprot_sprot.fasta.gz from "
            "https://www.uniprot.org/help/downloads."
        ) from error
    # An alias can point at volumes anywhere, so ask BLAST which files it reads.
    volumes = [path.parent / line.strip() for line in report.partition("Volumes:")[2].splitlines()]
    parts = (Path(f"{v}.{end}") for v in [path, *volumes] for end in ("pal", "pin", "psq"))
    stamps = sorted({file_stamp(part) for part in parts if part.is_file()})
    return BlastDatabase(path.parent, name, hashed_name(repr(stamps)))


def _is_index_of(fasta: Path, name: str, stamps: list[object]) -> bool:
    """Return whether a database holds the sequences of the FASTA file. The answer is cached."""
    verdict = cache_folder() / "blast" / f"{hashed_name(repr(stamps))}.same"
    verdict.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(verdict.with_suffix(".lock")):
        if not verdict.is_file():
            with tempfile.TemporaryDirectory(dir=verdict.parent) as folder:
                listing = Path(folder, "sequences")
                options = "-dbtype", "prot", "-entry", "all", "-out", listing
                try:
                    run_program("blastdbcmd", "-db", name, *options, folder=fasta.parent)
                    pairs = zip_longest(_sequences(fasta), _sequences(listing))
                    same = all(ours == theirs for ours, theirs in pairs)
                except RuntimeError:  # the index is incomplete
                    same = False
            verdict.write_text(str(same))
        return verdict.read_text() == "True"


def _indexed(fasta: Path, identity: str, is_stale: bool) -> BlastDatabase:
    folder = cache_folder() / "blast" / identity
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _is_complete(folder):
            if is_stale:
                warnings.warn(
                    f"The BLAST index beside {fasta} does not hold that file's sequences, so a "
                    f"new one is being built in {folder}.",
                    stacklevel=4,
                )
            _build(fasta, folder)
    return BlastDatabase(folder, "proteins", identity)


@lru_cache(maxsize=64)
def _content_digest(path: Path, stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:40]


def _listing(folder: Path) -> bytes:
    files = sorted(folder.glob("proteins.*"))
    return repr([(file.name, _content_digest(file, file_stamp(file))) for file in files]).encode()


def _is_complete(folder: Path) -> bool:
    record = folder / "complete"
    return record.is_file() and record.read_bytes() == _listing(folder)


def _sequences(fasta: Path) -> Iterator[str]:
    """Yield each record's letters. Stop codons, gaps and repeated names are tolerated."""
    with errors_name(fasta):
        for _, text in fasta_records(text_lines(fasta)):
            if sequence := re.sub("[^A-Za-z]", "", text).upper():
                yield sequence


def _build(fasta: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for stale in folder.iterdir():
        stale.unlink()
    # Write a clean copy, because makeblastdb reads neither gzip nor a byte-order mark.
    letters = bases = 0
    with (folder / "input.fasta").open("w") as clean:
        for sequence in _sequences(fasta):
            clean.write(f">protein\n{sequence}\n")
            letters += len(sequence)
            bases += sum(map(sequence.count, "ACGTUN"))
    if bases >= 0.9 * letters:  # over the whole file, since a few real proteins look like DNA
        (folder / "input.fasta").unlink()
        raise ValueError(f"{fasta} holds no proteins: it is empty, or it looks like DNA or RNA.")
    run_program(
        "makeblastdb", "-in", "input.fasta", "-dbtype", "prot", "-out", "proteins", folder=folder
    )
    (folder / "input.fasta").unlink()
    (folder / "complete").write_bytes(_listing(folder))
