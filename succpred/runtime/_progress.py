"""Progress bars."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(steps: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """Make a bar that shows once a job has run for a while, in a terminal or a notebook."""
    is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    options.setdefault("delay", 2)
    # Nested bars share one line: a notebook cannot move up, and would print a line for each step.
    return tqdm(steps, description, leave=False, position=0, disable=not is_watched, **options)
