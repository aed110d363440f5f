"""Counts in words."""

import re

_VERBS = {"that do ": "that does ", "that were ": "that was ", "that repeat ": "that repeats "}


def counted(count: int, things: str) -> str:
    """Write "1,204 lysines" or "1 lysine". The first plural in `things` is what is counted."""
    if count == 1:
        things = re.sub(r"(?<=ch)es\b|s\b", "", things, count=1)
        for plural, singular in _VERBS.items():
            things = things.replace(plural, singular)
    return f"{count:,} {things}"
