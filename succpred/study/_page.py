"""Rendering a study's report as HTML, with its figures embedded."""

import base64
import io
from importlib.resources import files
from typing import Any

import pandas as pd

from succpred import plotting
from succpred.runtime import import_extra
from succpred.study._motifs import SUSPECT_MOTIFS
from succpred.study._tables import overlap_for_display
from succpred.study._wording import counted

_METRICS = {
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "within_protein_auroc": "AUROC within a protein",
    "mcc": "MCC",
    "sensitivity": "Sensitivity",
    "precision": "Precision",
}


def require_page_libraries() -> None:
    """Raise an ImportError that says what to install, if a library for the page is missing."""
    for module in ("jinja2", "matplotlib", "logomaker"):
        import_extra(module, "plot")


def render(report: Any, whole_page: bool) -> str:
    """Fill in the HTML template, escaping every value.

    Without `whole_page`, the result is a fragment for display in a notebook.
    """
    jinja2 = import_extra("jinja2", "plot")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["thousands"] = "{:,}".format
    environment.filters["counted"] = counted
    environment.filters["percent"] = "{:.1%}".format
    template = (files(__package__) / "report.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        report=report,
        whole_page=whole_page,
        metrics=_METRICS,
        pictures={name: _as_svg(figure) for name, figure in figures(report).items()},
        suspect_motifs=SUSPECT_MOTIFS,
        published_in_words=_published_in_words,
        overlap_for_display=overlap_for_display,
    )


def _published_in_words(row: Any) -> str:
    """Summarise a lysine's columns from `KnownSites.annotate` for the Published column."""
    if row.reported is not pd.NA and row.reported:
        return row.reported_in or "yes"
    if row.relatives:
        is_suspect = all("suspect study" in report for report in row.relatives.split("; "))
        return "in a homologue (suspect study)" if is_suspect else "in a homologue"
    return "unknown" if row.reported is pd.NA else ""


def figures(report: Any) -> dict[str, Any]:
    """Draw a figure for each part that the report has, and return them by name."""
    check = report.check
    plots: dict[str, Any] = {}
    if check.n_sites and not check.table.empty:
        plots["check"] = plotting.plot_study_check, check, (6.5, 2 + 0.066 * len(check.published))
    if report.motifs is not None and len(report.motifs):
        plots["motifs"] = plotting.plot_motifs, report.motifs, (6.5, 3.2)
    if report.evaluation is not None:
        plots["roc"] = plotting.plot_roc, report.evaluation, (4.6, 4)
        plots["precision-recall"] = plotting.plot_precision_recall, report.evaluation, (4.6, 4)
    drawn = {}
    for name, (plot, data, size) in plots.items():
        # Avoid pyplot, which would show the figure a second time in a notebook.
        drawn[name] = plotting.figure_class()(size, layout="constrained")
        plot(data, ax=drawn[name].subplots()).spines[["top", "right"]].set_visible(False)
    return drawn


def _as_svg(figure: Any) -> str:
    with import_extra("matplotlib", "plot").rc_context({"svg.hashsalt": ""}):  # no random ids
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
