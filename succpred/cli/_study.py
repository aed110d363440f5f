"""`succpred study`."""

import argparse
import hashlib
import re
import shlex
import tempfile
import textwrap
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from succpred.cli._output import atomic_output
from succpred.cli._workers import attached_workers

# Options that are passed to `read_sites` as keyword arguments of the same name.
_READ_SITES_OPTIONS = [
    "fasta",
    "modification",
    "min_localization",
    "max_q_value",
    "on_mismatch",
    "sheet",
    "format",
    "pos_label",
]


def add_parser(commands: Any) -> argparse.ArgumentParser:
    """Add the subcommand and its arguments."""
    parser = commands.add_parser("study", help="check a study's sites, and write a report")
    add = parser.add_argument
    add(
        "sites",
        help="the study's sites: a search engine's output, a table of proteins and positions, or "
        "any other format that read_sites accepts",
    )
    add(
        "--fasta",
        help="the protein sequences, preferably the whole proteome; required unless the sites file "
        "has sequences",
    )
    add("-o", "--output", required=True, help="the HTML report to write; - for standard output")
    add("--known", action="store_true", help="compare with published sites (downloaded once)")
    add(
        "--species",
        help="with --known, the species of the study (default: read from the sites file or the "
        "FASTA headers, such as H4_HUMAN)",
    )
    add(
        "--save-sites",
        metavar="FILE",
        help="also write the study's sites as a supplementary table (.tsv, .csv or .xlsx)",
    )
    add(
        "--missed",
        metavar="FILE",
        help="also write a table of all unreported lysines, the most likely missed sites first",
    )
    add(
        "--save-model",
        metavar="FILE",
        help="also write a model trained on the study, for succpred predict --model",
    )
    add("--protease", default="trypsin", help="the protease used in the study (default: trypsin)")
    add(
        "--modification",
        help="the modification to analyse, if the file has several or does not name one",
    )
    add("--jobs", type=int, help="the number of worker processes; -1 for one per CPU core")
    add = parser.add_argument_group("how to read the sites").add_argument
    add(
        "--min-localization",
        type=float,
        metavar="P",
        help="leave out sites with a lower localisation probability (default: 0.75, or 0.5 for "
        "PEAKS' AScore)",
    )
    add(
        "--max-q-value",
        type=float,
        metavar="Q",
        help="leave out identifications with a higher q-value (default: the search engine's usual "
        "cut-off, mostly 0.01)",
    )
    add(
        "--on-mismatch",
        choices=["raise", "drop"],
        default="raise",
        help="if a row cannot be parsed or does not match its protein's sequence, stop with an "
        "error (raise, the default) or leave the row out (drop)",
    )
    add("--sheet", help="the sheet to read, if several sheets of a workbook list sites")
    add("--format", help="the file's format, such as maxquant, if the detected one is wrong")
    add(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="say which column has a role, such as protein=Accession; ROLE= means that there is no "
        "such column; may be repeated",
    )
    add(
        "--pos-label",
        metavar="LABEL",
        help="the label of modified sites, if the file has a column of labels",
    )
    return parser


def run(options: argparse.Namespace) -> None:
    """Check that every output can be written, then analyse the study and write the outputs."""
    names = {"page": options.output, "sites": options.save_sites}
    names |= {"missed": options.missed, "model": options.save_model}
    names = {kind: name for kind, name in names.items() if name is not None}
    if len({Path(name).resolve() for name in names.values()}) < len(names):
        raise ValueError("-o, --save-sites, --missed and --save-model need a different file each")
    if options.species and not options.known:
        raise ValueError("--species is only used to match published sites, so it needs --known")
    with ExitStack() as stack:
        files = {
            kind: stack.enter_context(atomic_output(name, options.sites, options.fasta))
            for kind, name in names.items()
        }
        from succpred.cli._tables import table_format, write_table
        from succpred.datasets import fetch_known_sites
        from succpred.models import save_model
        from succpred.sites import protease_named
        from succpred.study import require_page_libraries, study_report, why_no_model

        require_page_libraries()
        protease_named(options.protease)
        tables = [kind for kind in ("sites", "missed") if kind in files]
        for kind in tables:
            table_format(names[kind])
        fasta = options.fasta and Path(options.fasta)
        proteome = _fasta_records(fasta) if fasta and "model" in files else None
        X, y = _read_study(options, proteome or fasta)
        if {"missed", "model"} & set(files) and (reason := why_no_model(X, y)):
            raise ValueError(
                f"{reason} Run without --missed and --save-model to get the rest of the report."
            )
        stack.enter_context(attached_workers())
        report: Any = study_report(
            X,
            y,
            known=fetch_known_sites() if options.known else None,
            species=options.species,
            proteome=proteome,
            title=Path(options.sites).name,
            protease=options.protease,
            n_jobs=options.jobs,
        )
        report.methods["Command"] = shlex.join(options.command_line)
        for role, name in {"Sites": options.sites, "Proteins": options.fasta}.items():
            if name and Path(name).is_file():  # a pipe cannot be read again
                with Path(name).open("rb") as file:
                    digest = hashlib.file_digest(file, "sha256").hexdigest()
                report.methods[role] = f"{Path(name).name}, SHA-256 {digest}"
        if "sites" in names:
            is_piped = names["sites"] == "-"
            report.methods["Table of sites"] = "stdout" if is_piped else Path(names["sites"]).name
        files["page"].write(report.to_html().encode(errors="replace"))
        for kind in tables:
            write_table([getattr(report, kind)], names[kind], files[kind])
        if "model" in files:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model")
            save_model(report.model, path)
            files["model"].write(path.read_bytes())
    if "-" not in names.values():
        print(textwrap.fill(report.check.message, 96), flush=True)


def _fasta_records(fasta: Path) -> list[Any]:
    """Read the proteins into memory, because they are used twice and the file may be a pipe."""
    from succpred.sequences import read_records

    return [
        SimpleNamespace(id=name, seq=sequence, description=header)
        for name, sequence, header in read_records(fasta)
    ]


def _read_study(options: argparse.Namespace, fasta: Any) -> Any:
    from succpred.io import read_sites

    if any("=" not in column for column in options.column):
        raise ValueError("--column takes ROLE=NAME, such as protein=Accession")
    pairs = (column.split("=", 1) for column in options.column)
    given = {name: getattr(options, name) for name in _READ_SITES_OPTIONS}
    given["columns"] = {role: name or None for role, name in pairs} or None
    given["fasta"] = fasta
    try:
        return read_sites(Path(options.sites), **given)
    except ValueError as error:
        raise ValueError(_as_options(str(error))) from None


def _as_options(message: str) -> str:
    """Rewrite the keyword arguments in an error message as this command's options."""
    message = re.sub(r'columns=\{"(\w+)": (?:None|"([^"]*)")\}', r'--column "\1=\2"', message)
    message = re.sub(r"columns=(\{.*?\})?", "--column ROLE=NAME", message)
    keyword = rf"\b({'|'.join(_READ_SITES_OPTIONS)})="
    return re.sub(keyword, lambda found: f"--{found[1].replace('_', '-')} ", message)
