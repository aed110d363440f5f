"""Migrations for objects that were stored in formats v1 to v3."""

from typing import Any


class FormerGroupedName(str):
    """An index name that also carried each row's protein. Stored tables may still contain one."""

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)
