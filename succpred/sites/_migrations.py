"""What opens the objects of formats v1 to v3."""

from typing import Any


class FormerGroupedName(str):
    """The name of an index that also held each row's protein. A stored table may still have one."""

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)
