"""`succpred predict`."""

import argparse
import re
from typing import Any

from succpred.cli._output import atomic_output, path_or_stream
from succpred.cli._workers import attached_workers


def add_parser(commands: Any) -> argparse.ArgumentParser:
    """Add the subcommand and its arguments."""
    parser = commands.add_parser("predict", help="score every lysine in a FASTA file")
    add, proteins = parser.add_argument, parser.add_mutually_exclusive_group(required=True)
    proteins.add_argument(
        "fasta", nargs="?", help="a FASTA file, plain or gzipped; - for standard input"
    )
    proteins.add_argument(
        "--accessions", nargs="+", metavar="ID", help="download these proteins from UniProt instead"
    )
    add(
        "-o",
        "--output",
        default="-",
        help="the table to write: tab-separated, unless the name ends in .csv or .xlsx; add .gz to "
        "compress it (default: standard output)",
    )
    add("--top", type=int, help="keep only the TOP highest-scoring lysines of each protein")
    add(
        "--modification",
        help="the modification to predict: succinylation (default), acetylation, malonylation, "
        "crotonylation or ubiquitination",
    )
    add(
        "--known",
        action="store_true",
        help="list published sites, and use them as evidence for succinylation (they are "
        "downloaded once)",
    )
    add(
        "--species",
        help="with --known, the species of the proteins (default: read from the FASTA headers, "
        "such as H4_HUMAN)",
    )
    add(
        "--abundance",
        metavar="FILE",
        help="measured protein abundances: a text table with the columns protein and ppm",
    )
    add(
        "--model",
        metavar="FILE",
        help="use your own model, written by save_model or by succpred study --save-model",
    )
    add(
        "--allow-external",
        action="store_true",
        help="allow the --model to use the files, programs and downloads that it refers to; only "
        "for models that you trust",
    )
    add("--jobs", type=int, help="the number of worker processes; -1 for one per CPU core")
    return parser


def run(options: argparse.Namespace) -> None:
    """Score the proteins as they are read, and write the table."""
    with atomic_output(options.output, options.fasta, options.model, options.abundance) as file:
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
                raise ValueError(
                    f"there is no file {source}; to download a protein from UniProt, use "
                    "--accessions"
                )
        model = options.model and load_model(options.model, allow_external=options.allow_external)
        given = {
            "model": model,
            "abundance": None if options.abundance is None else read_abundance(options.abundance),
            "known": fetch_known_sites() if options.known else None,
            **{name: getattr(options, name) for name in ("top", "modification", "species")},
        }
        with attached_workers():
            chunks = scored_chunks(source, n_jobs=options.jobs, **given)
            write_table(chunks, options.output, file)
