"""The class of our figures. Importing this module imports matplotlib."""

from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


class TrueTypeFigure(Figure):
    """A Figure that embeds TrueType fonts in PDF and PostScript, since journals refuse Type 3."""

    def savefig(self, fname: Any, **options: Any) -> None:
        # PdfPages writes its fonts when it is closed, so the type must stay as it will be then.
        fonts: Any = {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}
        with rc_context(fonts):
            super().savefig(fname, **options)
