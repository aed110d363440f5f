"""The report prints no number that its statistics cannot support."""

from dataclasses import replace

import pytest

import succpred as sp


def test_an_underflowing_p_value_and_a_missing_interval_are_put_in_words():
    report = sp.study_report(*sp.datasets.make_sites(30, prevalence=0.3))
    sizes = report.evaluation.sample_sizes.assign(proteins=3.0)
    report = replace(
        report,
        motifs=report.motifs.assign(adjusted_p=0.0),
        evaluation=replace(report.evaluation, sample_sizes=sizes),
    )
    with pytest.warns(UserWarning, match="too few proteins"):
        page = report.to_html()
    assert "<td>&lt; 1e-300</td>" in page
    assert "too few proteins for an interval" in page
    assert "nan to" not in page
