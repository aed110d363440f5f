"""Formatting a count with its noun in the singular or plural."""

import re

_VERBS = {"that do ": "that does ", "that were ": "that was ", "that repeat ": "that repeats "}


def counted(count: int, things: str) -> str:
    """Format a count, as in "1,204 lysines" or "1 lysine".

    `things` is a plural phrase. For a count of 1, its first plural noun and its verb become
    singular.
    """
    if count == 1:
        things = re.sub(r"(?<=ch)es\b|s\b", "", things, count=1)
        for plural, singular in _VERBS.items():
            things = things.replace(plural, singular)
    return f"{count:,} {things}"
