"""PhosphoSitePlus' site downloads. They need a licence, so no real file has been tested."""

from typing import ClassVar

from succpred.io.formats._reader import Reader


class PhosphoSitePlus(Reader):
    signature = "accid+modrsd"
    names: ClassVar = {"protein": "accid", "position": "modrsd", "window": "site7aa"}
    understood = "^ambiguoussite$|^(?:lt|ms)(?:lit|cst)$|^cstcat|^protein$|^domain$"
