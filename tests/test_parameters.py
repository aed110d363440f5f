"""A parameter that is accepted takes effect: a second value of each one changes the result."""

import inspect
import io
from contextlib import redirect_stdout
from dataclasses import dataclass, field, is_dataclass
from functools import cache, partial
from typing import Any

import joblib
import numpy as np
import pandas as pd
import pytest
from helpers import TinySource, few_trees, random_protein
from sklearn.feature_selection import chi2
from sklearn.metrics import f1_score, make_scorer
from sklearn.naive_bayes import GaussianNB

import succpred as sp
from succpred.models import load_proteome_model, scores_and_predictions

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning",  # the data sets are tiny
    "ignore::sklearn.exceptions.FitFailedWarning",  # which error_score is there to allow
)

X, y = sp.datasets.make_sites(36, length=90, prevalence=0.3)
X_new, y_new = sp.datasets.make_sites(60, length=90, signal=0.3, random_state=1)
PROTEINS = dict(X[["protein", "sequence"]].to_numpy())
GROUPS = pd.factorize(X.protein)[0]
FEATURES = sp.EAAC(3).fit_transform(X)
KNOWN = sp.KnownSites(X, y, modification="acetylation", species="human")
NOISE = np.random.default_rng(0).normal(size=(24_000, 12))
NOISY_LABELS = NOISE @ 0.7 ** np.arange(12) > np.random.default_rng(1).normal(size=len(NOISE))
LARGER = sp.datasets.make_sites(70, length=90, prevalence=0.3)

# Why a parameter has no case. A name alone stands for that parameter of everything.
EXEMPT = {
    "n_jobs": "It must not change a result.",
    "device": "It must not change a result.",
    "load_model.allow_external": "It turns an error into a model; see the tests of model files.",
    "save_model": "Its result is a file; see the tests of model files.",
    "SitePipeline": "Its parameters are those of any Pipeline; see tests/splitting.",
    "drop_homologues": "It needs MMseqs2, as its own tests do.",
    "ProteinKFold.identity": "It needs MMseqs2, as its own tests do.",
    "PsiBlast": "It needs BLAST+, as its own tests do.",
    "ESM2Embedding": "It needs torch, as its own tests do.",
    "ESM2Profiles": "It needs torch, as its own tests do.",
    "LanguageModelEmbedding": "It needs torch, as its own tests do.",
    "study_report.proteome": "It needs a study large enough for a model; see the tests of studies.",
    "read_sites.sheet": "It needs a workbook; see the tests of the readers.",
    "read_site_reports.sheet": "It needs a workbook; see the tests of the readers.",
}


@dataclass
class Case:
    """`result` gets the keyword arguments. `first` holds those that are not left at the default."""

    result: Any
    second: dict
    first: dict = field(default_factory=dict)
    beside: dict = field(default_factory=dict)  # by parameter, further arguments for both calls


def encoder(kind, first=None, **second):
    return Case(lambda **given: kind(**given).fit_transform(X, y), second, first or {})


def model(make, first, **second):
    def result(**given):
        fitted = make(**given).fit(X, y)
        facts = sp.model_facts(fitted)
        return scores_and_predictions(fitted, X_new), facts.modification

    return Case(result, {"modification": "acetylation"} | second, first)


def small_ifs(**given):
    return sp.make_ifs_lightgbm(**given).set_params(select__search=[30, 300])


def small_transfer(**given):
    made = sp.make_transfer(**given)
    sizes = [name for name in made.get_params() if name.endswith("n_estimators")]
    return made.set_params(**dict.fromkeys(sizes, 5))


def classifier(kind, first, **second):
    def result(**given):
        fitted = kind(**given).fit(FEATURES, y, groups=GROUPS)
        return fitted.predict_proba(FEATURES), fitted.predict(FEATURES)

    return Case(result, second, first)


def selected(data=(FEATURES, y, GROUPS), **given):
    selector = sp.IncrementalFeatureSelector(**given).fit(*data)
    return selector.cv_results_["mean_test_score"], selector.get_support()


def searched(**given):
    with redirect_stdout(io.StringIO()) as printed:
        search = sp.ProgressBayesSearchCV(**given).fit(FEATURES, y, groups=GROUPS)
    results = {key: str(values) for key, values in search.cv_results_.items() if "time" not in key}
    return results, search.predict(FEATURES) if search.refit else None, printed.getvalue()


def sampled(**given):
    return sp.KNNUndersampler(**given).fit_resample(FEATURES, y)


def indexed(**given):
    facts = sp.model_facts(sp.SiteIndexer(**given).fit(X, y))
    return facts.protease, facts.modification, facts.unit, facts.cautions, len(facts.training)


def proteome_scores(**given):
    whole = load_proteome_model().set_params(**given)
    return whole.predict_proba(X), whole.predict(X)


def evaluated(**given):
    result = sp.evaluate(
        X=X, y=y, **{"models": NAIVE, "cv": 2, "n_bootstrap": 50, "baseline": False} | given
    )
    return result.scores, result.table, result.low, result.estimators is None


def reported(**given):
    report = sp.study_report(X[GROUPS < 12], y[GROUPS < 12], **given)
    return (
        report.title,
        report.modification,
        report.protease,
        report.motifs,
        report.overlap,
        report.methods,
    )


def known_sites(**given):
    known = sp.KnownSites(LONG, **given)
    return known.lookup(LONG), known.coverage, known.lookup(RELATIVE)


def reading(reader, **second):
    def result(source, **given):
        return reader(io.StringIO(source), **given)

    return Case(
        result,
        {
            "fasta": {"A": "MKAKEKGRKWW"},
            "format": "table",
            "columns": {"position": "other"},
            "pos_label": 0,
            "max_q_value": 0.5,
            "on_mismatch": "drop",
        }
        | second,
        {"source": SITES, "fasta": {"A": "MKAKEKGRK"}},
        {
            "format": {"format": "gff"},
            "pos_label": {"source": "protein,position,label\nA,2,1\nA,4,0\n"},
            "max_q_value": {"source": SAGE},
            "on_mismatch": {"source": SITES + "A,3,3,1\n"},
            "negatives": {"source": ">a\nAAAAAKAAAAA\n", "fasta": None},
        },
    )


def function(call, first=None, **second):
    return Case(call, second, first or {})


class Halving:
    def updated(self, evidence):
        return evidence[:, 0] / 2, evidence[:, 1]


class OtherSource(TinySource):
    def get(self, sequences, track):
        return [1 - values for values in super().get(sequences, track)]


# One substitution away from a protein with reports, which only a proteome can tell from it.
LONG = sp.lysine_sites({"long": random_protein(400)})
RELATIVE = LONG.assign(protein="relative", sequence=LONG.sequence[0].replace("A", "W", 3))
SITES = "protein,position,other,localization prob\nA,2,9,1\nA,4,4,0.8\n"
SAGE = "peptide\tproteins\tspectrum_q\tsage_discriminant_score\n"
SAGE += "MK[+100.016]AK\tA\t0\t1\nEK[+100.016]GR\tA\t0.2\t1\n"
SOURCE = {"source": TinySource()}
SMALL_MODEL = {"encoders": [sp.TrypticContext()], "cv": 2}
OWN_MODEL = {
    "encoders": [sp.OneHotWindow(2)],
    "classifier": GaussianNB(),
    "cv": 3,
    "random_state": 1,
}
FITTED = sp.make_succpred(classifier=few_trees(), **SMALL_MODEL).fit(X, y)
OF_PROTEINS = sp.make_protein_model(classifier=GaussianNB(), cv=None).fit(X, y)
NAIVE = sp.make_site_pipeline(sp.OneHotWindow(2), GaussianNB())
NETWORK = sp.PretrainedScores().fit(X).network_


CASES = {
    **{
        kind.__name__: encoder(kind, flank=4)
        for kind in (sp.AAC, sp.BLOSUM62, sp.CTD, sp.CTriad, sp.OneHotWindow, sp.ZScale)
    },
    **{
        kind.__name__: encoder(kind, SOURCE, flank=4, source=OtherSource())
        for kind in (sp.Disorder, sp.PSSM, sp.PSSMBigram, sp.StructureBigram, sp.StructureWindow)
    },
    "WindowProperties": encoder(sp.WindowProperties, flank=4),
    "AAIndex": encoder(sp.AAIndex, flank=4, indices=["KYTJ820101"]),
    "CKSAAP": encoder(sp.CKSAAP, flank=4, max_gap=1, grouped=True, sparse=True),
    "EAAC": encoder(sp.EAAC, flank=4, width=3),
    "EGAAC": encoder(sp.EGAAC, flank=4, width=3),
    "PseAAC": encoder(sp.PseAAC, flank=12, lam=3, weight=0.5),
    "TrypticContext": encoder(sp.TrypticContext, protease="glu-c"),
    "PeptideComposition": encoder(sp.PeptideComposition, protease="glu-c"),
    "KNNScore": encoder(sp.KNNScore, flank=4, shares=[0.5], cv=3, random_state=1),
    "PositionPropensity": encoder(sp.PositionPropensity, flank=4, max_gap=1, cv=3, random_state=1),
    "PretrainedScores": encoder(
        sp.PretrainedScores,
        network=type(NETWORK)(
            NETWORK.encoders, NETWORK.network.for_task(1), ["a"], NETWORK.held_out
        ),
    ),
    "KnownSiteEvidence": encoder(
        sp.KnownSiteEvidence,
        {"known": KNOWN, "modification": None},
        modification="acetylation",
        modifications=["malonylation"],
    ),
    "SiteIndexer": Case(
        indexed,
        {
            "protease": "glu-c",
            "modification": "Kac",
            "unit": "site",
            "caution": "!",
            "remember": False,
        },
    ),
    "ProteinKFold": Case(
        lambda **given: list(sp.ProteinKFold(**given).split(X, y)),
        {"n_splits": 3, "shuffle": True, "random_state": 1},
        beside={"random_state": {"shuffle": True, "random_state": 0}},
    ),
    "KNNUndersampler": Case(
        sampled,
        {
            "ratio": 1.5,
            "n_neighbors": 1,
            "metric": "cosine",
            "metric_params": {"p": 1},
            "sampling_strategy": [1],
        },
        beside={"metric_params": {"metric": "minkowski"}, "sampling_strategy": {"n_neighbors": 1}},
    ),
    "IncrementalFeatureSelector": Case(
        selected,
        {
            "estimator": GaussianNB(),
            "ranker": chi2,
            "scoring": "neg_log_loss",
            "cv": 3,
            "search": [3],
            "rule": "one_se",
            "rank_in_folds": False,
            "random_state": 1,
        },
        {"estimator": few_trees(3), "search": [2, 4, 8, 16, 32], "cv": 2},
        {
            "rule": {
                "search": "exhaustive",
                "estimator": GaussianNB(),
                "cv": 5,
                "data": (NOISE[:400], NOISY_LABELS[:400], np.arange(400)),
            },
            # LightGBM draws random numbers only when it has to sample rows for its bins.
            "random_state": {
                "estimator": None,
                "data": (NOISE, NOISY_LABELS, np.arange(len(NOISE)) % 4),
            },
        },
    ),
    "ProgressBayesSearchCV": Case(
        searched,
        {
            "optimizer_kwargs": {
                "base_estimator": "GP",
                "initial_point_generator": "sobol",
                "n_initial_points": 4,
            },
            "n_iter": 3,
            "scoring": "neg_log_loss",
            "n_points": 2,
            "prune": True,
            "early_stopping_rounds": 1,
            "learning_rate_factor": 3,
            "rule": 0.1,
            "refit": False,
            "cv": 3,
            "verbose": 1,
            "random_state": 1,
            "error_score": 0.25,
            "return_train_score": True,
        },
        {
            "estimator": few_trees(),
            "search_spaces": {"learning_rate": (0.01, 0.9)},
            "optimizer_kwargs": {"n_initial_points": 4},
            "n_iter": 4,
            "cv": 2,
            "random_state": 0,
        },
        {
            "n_points": {"n_iter": 6},
            "prune": {"n_iter": 10, "optimizer_kwargs": None, "scoring": "neg_log_loss"},
            "learning_rate_factor": {"early_stopping_rounds": 1, "scoring": "neg_log_loss"},
            "error_score": {
                "search_spaces": {"boosting_type": ["gbdt", "unknown", "dart"]},
                "error_score": 0,
            },
        },
    ),
    "CalibratedThresholdClassifier": classifier(
        sp.CalibratedThresholdClassifier,
        {"estimator": GaussianNB()},
        rule=0.9,
        calibrate=False,
        cv=2,
    ),
    "NetworkClassifier": classifier(
        sp.NetworkClassifier,
        {"hidden": (4, 4), "max_epochs": 3},
        hidden=(5, 4),
        members=2,
        max_epochs=1,
        random_state=1,
    ),
    "ProteomeModel": Case(
        proteome_scores,
        {
            "threshold": 0.001,
            "known": KNOWN,
            "abundance": {"protein0": 1e4},
            "evidence_model": Halving(),
            "evidence_modifications": load_proteome_model().evidence_modifications[::-1],
        },
        beside={name: {"known": KNOWN} for name in ("evidence_model", "evidence_modifications")},
    ),
    "make_succpred": model(sp.make_succpred, SMALL_MODEL, protease="glu-c", **OWN_MODEL),
    "make_detectability_baseline": model(
        sp.make_detectability_baseline, {"cv": 2}, protease="glu-c", **OWN_MODEL
    ),
    "make_protein_model": model(sp.make_protein_model, {"cv": 2}, **OWN_MODEL),
    "make_transfer": model(small_transfer, SMALL_MODEL, protease="glu-c", **OWN_MODEL),
    "make_site_pipeline": model(
        lambda **given: sp.make_site_pipeline(sp.TrypticContext(), GaussianNB(), **given),
        {},
        protease="glu-c",
    ),
    "make_success": model(
        sp.make_success,
        {"flank": 2},
        flank=3,
        pssm=TinySource(),
        structure=TinySource(),
        threshold="paper",
        probability=True,
        **OWN_MODEL,
    ),
    "make_ifs_lightgbm": model(
        small_ifs,
        {"flank": 2, "cv": 2, "n_iter": 1},
        flank=3,
        pssm=TinySource(),
        disorder=TinySource(),
        tune=False,
        n_iter=6,
        search_space={"num_leaves": (2, 3)},
        scoring=make_scorer(f1_score, greater_is_better=False),
        **OWN_MODEL,
    ),
    "KnownSites": Case(
        known_sites,
        {
            "y": LONG.index % 2,
            "modification": "acetylation",
            "species": "human",
            "pubmed": 1,
            "source": "mine",
            "year": 2020,
            "proteomes": {"human": {"relative": RELATIVE.sequence.iloc[0]}},
            "pos_label": 0,
        },
        beside={"pos_label": {"y": LONG.index % 2}, "proteomes": {"species": "human"}},
    ),
    "read_sites": reading(
        sp.read_sites,
        negatives=io.StringIO(">b\nGGGGGKGGGGG\n"),
        modification="acetylation",
        min_localization=0.9,
    ),
    "read_site_reports": reading(sp.read_site_reports),
    "label_proteins": Case(
        partial(sp.label_proteins, PROTEINS, X[GROUPS < 9], (y * (GROUPS < 4))[GROUPS < 9]),
        {"pos_label": 0, "every_lysine": True, "modified_peptides": [X.sequence.iloc[-1]]},
    ),
    "predict_sites": Case(
        partial(sp.predict_sites, X[GROUPS < 2]),
        {
            "top": 1,
            "modification": "acetylation",
            "known": KNOWN,
            "species": "mouse",
            "abundance": {"protein0": 1e4},
            "model": FITTED,
            "protein_model": OF_PROTEINS,
        },
        beside={"species": {"known": KNOWN, "modification": "acetylation"}},
    ),
    "explain_sites": function(
        lambda **given: sp.explain_sites(X[:2], **given).by_feature, model=FITTED
    ),
    "encoder_importances": function(
        partial(sp.encoder_importances, FITTED, X_new, y_new), n_repeats=2, random_state=1
    ),
    "load_pretrained": function(
        lambda **given: sp.load_pretrained(**given).predict_proba(X[:5]),
        input="peptide",
        modification="acetylation",
    ),
    "load_protein_model": function(
        lambda **given: sp.load_protein_model(**given).predict_proba(X[:5]),
        modification="acetylation",
    ),
    "evaluate": Case(
        evaluated,
        {
            "cv": 3,
            "groups": GROUPS % 18,
            "n_repeats": 2,
            "test": (X_new, y_new),
            "baseline": True,
            "protease": "glu-c",
            "thresholds": {"model": 0.1},
            "specificity": 0.5,
            "scoring": "neg_brier_score",
            "params": {"sample_weight": X.position**4},
            "return_estimator": True,
            "n_bootstrap": 60,
            "confidence": 0.5,
            "pos_label": 0,
            "random_state": 1,
        },
        beside={"protease": {"baseline": True}, "thresholds": {"models": FEATURES[:, 0]}},
    ),
    "specificity_score": function(
        partial(sp.specificity_score, [0, 0, 1], [0, 1, 1]), pos_label=0, sample_weight=[1, 2, 1]
    ),
    "specificity_scorer": function(
        partial(sp.specificity_scorer, FITTED, X, y), sample_weight=X.position
    ),
    "within_protein_auroc": function(
        partial(sp.within_protein_auroc, y, X.position, GROUPS), pos_label=0
    ),
    "check_study": Case(
        lambda **given: sp.check_study(X, **given).table,
        {"y": y, "protease": "lys-c", "pos_label": 0},
        beside={"pos_label": {"y": y}},
    ),
    "find_motifs": function(
        partial(sp.find_motifs, X, y), flank=1, protease="glu-c", alpha=0.9, pos_label=0
    ),
    "rank_missed_sites": function(
        partial(sp.rank_missed_sites, *LARGER), protease="glu-c", pos_label=0, random_state=1
    ),
    "study_report": Case(
        reported,
        {
            "known": KNOWN,
            "species": "mouse",
            "title": "Mine",
            "modification": "acetylation",
            "protease": "glu-c",
            "pos_label": 0,
            "random_state": 1,
        },
        beside={"species": {"known": KNOWN, "modification": "acetylation"}},
    ),
}


def public_parameters():
    """Yield each public class and function, and its parameters that have a default."""
    for name in sp.__all__:
        member = getattr(sp, name)
        if (inspect.isclass(member) and not is_dataclass(member)) or inspect.isfunction(member):
            for parameter in inspect.signature(member).parameters.values():
                is_exempt = {name, parameter.name, f"{name}.{parameter.name}"} & set(EXEMPT)
                if parameter.default is not parameter.empty and not is_exempt:
                    yield name, parameter.name


def digest(case, arguments):
    try:
        return joblib.hash(case.result(**arguments))
    except ValueError as error:
        return error


@cache
def first_digest(name, beside):
    case = CASES[name]
    first, again = (digest(case, case.first | case.beside.get(beside, {})) for _ in range(2))
    assert str(first) == str(again)  # or any second value would pass
    return first


@pytest.mark.parametrize(("name", "parameter"), list(public_parameters()))
def test_a_second_value_changes_the_result(name, parameter):
    case = CASES[name]
    first = first_digest(name, parameter if parameter in case.beside else None)
    # Without these, their files are refused.
    assert isinstance(first, ValueError) == (parameter in ("format", "on_mismatch", "negatives")), (
        first
    )
    arguments = case.first | case.beside.get(parameter, {}) | {parameter: case.second[parameter]}
    assert joblib.hash(case.result(**arguments)) != first
