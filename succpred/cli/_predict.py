"""`succpred predict`."""

import argparse
import re
from typing import Any

from succpred.cli._output import path_or_stream, whole_output
from succpred.cli._workers import attached_workers


def add_parser(commands: Any) -> argparse.ArgumentParser:
    """Declare the arguments."""
    parser = commands.add_parser("predict", help="score every lysine in a FASTA file")
    add, proteins = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    proteins.add_argument(
        "fasta", nargs="?", help="proteins, plain or gzipped; - for standard input"
    )
    proteins.add_argument(
        "--accessions", nargs="+", metavar="ID", help="download these from UniProt"
    )
    formats = "tab-separated, or as .csv, .xlsx and .gz say"
    add("-o", "--output", default="-", help=f"the table, {formats} (default: standard output)")
    add("--top", type=int, help="keep each protein's best TOP lysines")
    others = "acetylation, malonylation, crotonylation or ubiquitination"
    add("--modification", help=f"succinylation (default), {others}")
    add("--known", action="store_true", help="list and weigh published sites (downloaded once)")
    add("--species", help="with --known, the proteins' species (default: as in H4_HUMAN)")
    add("--abundance", metavar="FILE", help="a table of text with the columns protein and ppm")
    add("--model", metavar="FILE", help="your own model, from save_model")
    add("--allow-external", action="store_true", help="let that model read or fetch what it names")
    add("--jobs", type=int, help="worker processes; -1 for one a core")
    return parser


def run(options: argparse.Namespace) -> None:
    """Score the proteins as they are read, and write the table."""
    with whole_output(options.output, options.fasta, options.model, options.abundance) as file:
        from succpred.cli._tables import table_format, write_table
        from succpred.datasets import fetch_known_sites, fetch_proteins
        from succpred.io import read_abundance
        from succpred.models import load_model, scored_chunks

        table_format(options.output)
        if options.accessions:
            source = fetch_proteins(" ".join(options.accessions))
        else:
            source = path_or_stream(options.fasta, "input")
            if re.fullmatch(r"[\w-]*\w", options.fasta) and not source.exists():
                raise ValueError(f"{source} is no file; to get it from UniProt, pass --accessions")
        model = options.model and load_model(options.model, allow_external=options.allow_external)
        given = {
            "model": model,
            "abundance": None if options.abundance is None else read_abundance(options.abundance),
            "known": fetch_known_sites() if options.known else None,
            **{name: getattr(options, name) for name in ("top", "modification", "species")},
        }
        with attached_workers():
            pieces = scored_chunks(source, n_jobs=options.jobs, **given)
            write_table(pieces, options.output, file)
