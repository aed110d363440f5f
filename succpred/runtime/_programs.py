"""Running external programs, and counting the CPU cores that are available."""

import os
import shutil
import subprocess
from pathlib import Path

from joblib import cpu_count

_BLAST = "`apt install ncbi-blast+`, `brew install blast` or `conda install -c bioconda blast`"
_HOW_TO_INSTALL = {
    "mmseqs": "`apt install mmseqs2`, `brew install mmseqs2` or "
    "`conda install -c bioconda mmseqs2`",
    "psiblast": _BLAST,
    "makeblastdb": _BLAST,
    "blastdbcmd": _BLAST,
}


def available_cores() -> int:
    """Count the cores that this process may use. A joblib or Dask worker gets only its share."""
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
        env={**os.environ, "BLAST_USAGE_REPORT": "false"},  # or BLAST+ reports each run to NCBI
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        reason = (done.stderr or done.stdout).strip()[-500:]
        raise RuntimeError(f"{program} failed with status {done.returncode}: {reason}")
    return done.stdout
