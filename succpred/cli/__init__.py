"""The `succpred` command.

The library is imported only after the arguments are parsed, so `--help` and usage errors are fast.
"""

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
    # With standard error closed, messages would go into the table, and workers would not start.
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
        os.set_inheritable(sys.stderr.fileno(), True)
    parser = _Parser(prog="succpred", description="Predict lysine succinylation sites.")
    parser.add_argument("--version", action="version", version=version("succpred"))
    commands = parser.add_subparsers(dest="command", required=True)
    for command in COMMANDS:
        command.add_parser(commands).set_defaults(run=command.run)
    arguments = sys.argv[1:] if arguments is None else arguments
    options = parser.parse_args(
        arguments, argparse.Namespace(command_line=["succpred", *arguments])
    )
    # Treat `kill` like Ctrl-C, so that partly written files are removed.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Save the time that the garbage collector would spend in vain during imports and at exit.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = _print_message
            options.run(options)
    except BrokenPipeError:  # for example, when piped into `head`
        _drop_unwritten_output()
        return 141
    except KeyboardInterrupt:
        _print_message("interrupted")
        return 130
    except (OSError, ValueError, ImportError) as error:
        names_file = isinstance(error, OSError) and error.filename
        _print_message(f"{error.filename}: {error.strerror}" if names_file else error)  # type: ignore[union-attr]
        _drop_unwritten_output()
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
        gc.set_threshold(*thresholds)
    return 0


def _print_message(message: object, *_: Any, **__: Any) -> None:
    print("succpred:", *str(message).split(), file=sys.stderr)


def _drop_unwritten_output() -> None:
    """Discard output that cannot be flushed, so that Python does not fail on it again at exit."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
