"""CPU time and peak memory of `read_sites` on very long, very wide and very sparse tables.

Each file is read in a new process, and the figures include the imports. Needs Linux or macOS.
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import openpyxl

import succpred as sp

ROWS = 10**6
# Each file's header, and its row for a peptide with two lysines, of which the first is modified.
REPORTS = {
    "fragpipe_psms.tsv": (
        "Peptide\tAssigned Modifications\tK:100.0160\tProtein",
        "{left}K{right}K\t9K(100.0160)\t{left}K({p:.4f}){right}K\tP{protein}",
    ),
    "diann_report.tsv": (
        "Protein.Group\tModified.Sequence\tQ.Value\tGlobal.Q.Value\tSite.Occupancy.Probabilities",
        "P{protein}\t{left}K(UniMod:64){right}K\t{q:.6f}\t{q:.6f}"
        "\t{left}K(UniMod:64){{{p:.6f}}}{right}K{{{rest:.6f}}}2",
    ),
}
FILES = [*REPORTS, "16384_columns.csv.gz", "far_cell.xlsx"]


def write_files(folder: Path) -> None:
    rng = np.random.default_rng(0)
    letters = np.frombuffer(sp.AMINO_ACIDS.replace("K", "").encode(), "S1")
    halves = rng.choice(letters, (ROWS, 2, 8)).view("S8").reshape(ROWS, 2).astype(str).tolist()
    with (folder / "proteins.fasta").open("w") as file:  # ten peptides each
        for n in range(0, ROWS, 10):
            file.write(f">P{n // 10}\n{'K'.join(map('K'.join, halves[n : n + 10]))}K\n")

    scores = "\t123.456" * 32 + "\n"
    for name, (header, row) in REPORTS.items():
        with (folder / name).open("w") as file:
            print(header, *(f"Score {n}" for n in range(32)), sep="\t", file=file)
            for n, p in zip(rng.permutation(ROWS).tolist(), rng.random(ROWS).tolist(), strict=True):
                cells = {"p": p, "rest": 1 - p, "q": p / 100, "protein": n // 10}
                file.write(row.format(left=halves[n][0], right=halves[n][1], **cells) + scores)

    wide = "Protein,Position" + ",x" * 16_382 + "\nP0,9" * 100_000
    (folder / "16384_columns.csv.gz").write_bytes(gzip.compress(wide.encode()))

    book = openpyxl.Workbook()
    book.active.append(["Protein", "Position"])
    book.active.append(["P0", 9])
    book.active["XFD1048576"] = " "
    book.save(folder / "far_cell.xlsx")


def read(path: Path) -> None:
    warnings.filterwarnings("ignore", ".*left out")
    _, y = sp.read_sites(path, path.with_name("proteins.fasta"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{path.name}: {y.sum():,} sites, {time.process_time():.0f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        with tempfile.TemporaryDirectory() as folder:
            # Write the files in a separate process too: a child inherits its parent's peak memory.
            for name in ["", *FILES]:
                subprocess.run([sys.executable, __file__, Path(folder, name)], check=True)
    elif (path := Path(sys.argv[1])).is_dir():
        write_files(path)
    else:
        read(path)
