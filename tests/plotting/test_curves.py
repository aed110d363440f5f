"""Several selectors or searches on one Axes."""

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from sklearn.datasets import make_classification
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB

import succpred as sp
from succpred.plotting import plot_convergence, plot_ifs_curve

X, y = make_classification(120, 6, random_state=0)
SHARED = {"cv": StratifiedKFold(2), "scoring": ["f1", "roc_auc"]}


@pytest.fixture(autouse=True)
def closed():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def selectors():
    return {
        name: sp.IncrementalFeatureSelector(classifier, ranker=f_classif, **SHARED).fit(X, y)
        for name, classifier in {"Bayes": GaussianNB(), "$linear$": LogisticRegression()}.items()
    }


@pytest.fixture(scope="module")
def searches():
    shared = {"refit": "roc_auc", **SHARED}
    space = {"C": (1e-4, 10.0, "log-uniform")}
    bayesian = sp.ProgressBayesSearchCV(
        LogisticRegression(), space, n_iter=8, prune=True, random_state=0, **shared
    )
    grid = GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}, **shared)
    return {"Bayesian": bayesian.fit(X, y), "grid": grid.fit(X, y)}


def legend(ax):
    lines, labels = ax.get_legend_handles_labels()
    return dict(zip(labels, (to_hex(line.get_color()) for line in lines), strict=True))


@pytest.mark.parametrize("kind", ["selectors", "searches"])
def test_each_curve_has_its_colour_and_label(kind, request):
    models = request.getfixturevalue(kind)
    plot = plot_ifs_curve if kind == "selectors" else plot_convergence
    together, one_by_one = plot(models), pyplot.subplots()[1]
    for name, model in models.items():
        plot(model, label=name, ax=one_by_one)
    assert legend(together) == legend(one_by_one)
    assert len(set(legend(together).values())) == 2
    assert set(legend(plot(model, color="red")).values()) == {"#ff0000"}
    with pytest.raises(ValueError, match="takes no label= or color="):
        plot(models, color="red")


def test_the_legend_says_how_many_features_were_kept(selectors):
    kept = [selector.n_features_ for selector in selectors.values()]
    expected = [f"Bayes (kept {kept[0]})", rf"\$linear\$ (kept {kept[1]})"]
    assert list(legend(plot_ifs_curve(selectors))) == expected


def test_the_choice_of_metric(selectors, searches):
    selector, search = selectors["Bayes"], searches["grid"]
    for plot, model, default in [
        (plot_ifs_curve, selector, "f1"),
        (plot_convergence, search, "roc_auc"),
    ]:
        for metric in (None, "f1", "roc_auc"):
            expected = model.cv_results_[f"mean_test_{metric or default}"]
            assert np.array_equal(plot(model, metric=metric).lines[0].get_ydata(), expected)
        ax = plot(model, metric="roc_auc")
        assert ax.get_ylabel() == "Cross-validated AUROC"
        assert plot(model, metric="f1", ax=ax).get_ylabel() == "Cross-validated AUROC, F-measure"
        with pytest.raises(ValueError, match="not by 'recall'"):
            plot(model, metric="recall")


def test_pruned_candidates_are_drawn_apart(searches):
    table, ax = searches["Bayesian"].cv_results_, plot_convergence(searches["Bayesian"])
    assert table["pruned"].any()
    assert np.array_equal(np.isnan(ax.lines[0].get_ydata()), table["pruned"])
    assert len(ax.collections[0].get_offsets()) == table["pruned"].sum()
