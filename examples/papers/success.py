"""Reproduce López et al. 2018, by their protocol and with everything learned inside the folds.

Their protocol undersamples all the data first and then splits by site, so its test folds have lost
the hard negatives.
"""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_validate

import succpred as sp

SCORING = {
    "sensitivity": "recall",
    "specificity": sp.specificity_scorer,
    "accuracy": "accuracy",
    "mcc": "matthews_corrcoef",
    "auroc": "roc_auc",
}
X, y = sp.datasets.fetch_cplm(return_X_y=True)


def papers_protocol(labels: np.ndarray, folds: int, **options: object) -> pd.Series:
    model = sp.make_success(threshold="paper", **options)
    features, kept = model[:-1].fit_resample(X, labels)
    cv = StratifiedKFold(folds, shuffle=True, random_state=0)
    scores = cross_validate(model["svc"], features, kept, cv=cv, scoring=SCORING)
    print(f"  k = {model['sample'].k_}, {np.sum(kept == 0):,} negatives kept")
    return pd.Series({name: scores[f"test_{name}"].mean() for name in SCORING})


def inside_folds(labels: np.ndarray, folds: int, **options: object) -> pd.Series:
    model, cv = sp.make_success(**options), sp.ProteinKFold(folds)
    result = sp.evaluate(model, X, labels, cv=cv, baseline=False)
    print(f"  AUROC {result.summary()['model']['auroc']}, MCC {result.summary()['model']['mcc']}")
    return result.table.loc["model", list(SCORING)].astype(float)


experiments = {
    "6 folds": (y, 6, {}),
    "8 folds": (y, 8, {}),
    "10 folds": (y, 10, {}),
    "without bigrams or PSSM": (y, 6, {"encoders": [sp.StructureWindow()]}),
    "flank 5": (y, 6, {"flank": 5}),
    "flank 10": (y, 6, {"flank": 10}),
    "flank 20": (y, 6, {"flank": 20}),
    "shuffled labels": (np.random.default_rng(0).permutation(y), 6, {}),
}
for name, (labels, folds, options) in experiments.items():
    print(name)
    rows = {run.__name__: run(labels, folds, **options) for run in (papers_protocol, inside_folds)}
    print(pd.DataFrame(rows).T.round(3).to_string(), flush=True)
