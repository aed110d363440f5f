"""The Figure subclass that the plots use. Importing this module imports matplotlib."""

from typing import Any

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure


class TrueTypeFigure(Figure):
    """A Figure that embeds TrueType fonts in PDF and PostScript, as journals require."""

    def savefig(self, fname: Any, **options: Any) -> None:
        # PdfPages writes its fonts only when it is closed, after this context has ended. Changing
        # the font type here would make its pages and its fonts disagree.
        fonts: Any = {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42, "ps.fonttype": 42}
        with rc_context(fonts):
            super().savefig(fname, **options)
