import sys

from succpred.runtime import progress


def test_nested_bars_keep_to_one_line_of_a_notebook(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    for _ in progress(range(2), "Folds", delay=0):
        list(progress(range(2), "Tuning", delay=0))
    shown = capsys.readouterr().err
    assert "Folds" in shown
    assert "Tuning" in shown
    assert "\n" not in shown
