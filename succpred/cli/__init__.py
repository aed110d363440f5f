"""The `succpred` command. It imports the library only once the arguments are good."""

import argparse
import atexit
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

from succpred.cli import _predict, _study

__all__ = ["main"]

COMMANDS = [_predict, _study]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"succpred: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if sys.stderr is None:  # closed: `print` would write into the table, and workers not start
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
        os.set_inheritable(sys.stderr.fileno(), True)
    parser = _Parser(prog="succpred", description="Predict lysine succinylation sites.")
    parser.add_argument("--version", action="version", version=version("succpred"))
    commands = parser.add_subparsers(dest="command", required=True)
    for command in COMMANDS:
        command.add_parser(commands).set_defaults(run=command.run)
    arguments = sys.argv[1:] if arguments is None else arguments
    options = parser.parse_args(arguments, argparse.Namespace(typed=["succpred", *arguments]))
    # Unwind on `kill` as on Ctrl-C, so that no partial file stays behind.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Searching the imported libraries for garbage, as they load and at exit, finds none.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = _tell
            options.run(options)
    except BrokenPipeError:  # as under `| head`
        _drop_unwritten_output()
        return 141
    except KeyboardInterrupt:
        _tell("interrupted")
        return 130
    except (OSError, ValueError, ImportError) as error:
        names_file = isinstance(error, OSError) and error.filename
        _tell(f"{error.filename}: {error.strerror}" if names_file else error)  # type: ignore[union-attr]
        _drop_unwritten_output()
        return 1
    finally:
        signal.signal(signal.SIGTERM, before)
        gc.set_threshold(*thresholds)
    return 0


def _tell(message: object, *_: Any, **__: Any) -> None:
    print("succpred:", *str(message).split(), file=sys.stderr)


def _drop_unwritten_output() -> None:
    """Keep Python from failing on it again at exit."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
