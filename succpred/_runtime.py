"""What the library needs from its surroundings: cores, programs, extras, files and a terminal."""

import importlib
import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from joblib import cpu_count
from tqdm import tqdm

_BLAST = "`apt install ncbi-blast+`, `brew install blast` or `conda install -c bioconda blast`"
_HOW_TO_INSTALL = {
    "mmseqs": "`apt install mmseqs2`, `brew install mmseqs2` or "
    "`conda install -c bioconda mmseqs2`",
    "psiblast": _BLAST,
    "makeblastdb": _BLAST,
    "blastdbcmd": _BLAST,
}


def available_cores() -> int:
    """Count the cores that this process may fill: joblib and Dask give each worker a share."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdigit() and int(share) else cpu_count()


def run_program(program: str, *arguments: object, folder: Path | str) -> str:
    """Run a program in `folder`, without a shell, and return what it printed."""
    executable = shutil.which(program)
    if executable is None:
        raise FileNotFoundError(
            f"The program {program} is not on PATH. Install it with {_HOW_TO_INSTALL[program]}."
        )
    done = subprocess.run(
        [Path(executable).absolute(), *map(str, arguments)],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        reason = (done.stderr or done.stdout).strip()[-500:]
        raise RuntimeError(f"{program} failed with status {done.returncode}: {reason}")
    return done.stdout


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {module}, from succpred's {extra!r} extra. "
            f'In a clone of succpred, run: pip install ".[{extra}]"'
        ) from error


@contextmanager
def written_whole(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def progress(steps: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """Make a bar that shows once a job has run for a while, in a terminal or a notebook."""
    hidden = False if "ipykernel" in sys.modules else None  # None: hidden unless on a terminal
    options.setdefault("delay", 2)
    return tqdm(steps, desc=description, leave=False, disable=hidden, **options)
