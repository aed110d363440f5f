"""Progress bars."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(steps: Iterable[Any] | None, description: str, **options: Any) -> tqdm:
    """Make a progress bar that appears after two seconds, and only in a terminal or notebook."""
    is_interactive = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    options.setdefault("delay", 2)
    # Nested bars share one line. A notebook cannot move the cursor up, so it would otherwise print
    # a new line for each step.
    return tqdm(steps, description, leave=False, position=0, disable=not is_interactive, **options)
