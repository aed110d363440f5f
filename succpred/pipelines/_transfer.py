"""A model that starts from the shipped network."""

from typing import Any

from imblearn.pipeline import Pipeline

from succpred.classifiers import regularised_trees
from succpred.encoders import EncoderUnion, encoder_union
from succpred.models import InitialScoreClassifier, PretrainedScores
from succpred.pipelines._succpred import make_succpred, usual_encoders

# Chosen by examples/recipes/score_transfer.py. Random splits let small leaves learn from few rows.
_TREES = {
    "n_estimators": 600,
    "num_leaves": 20,
    "learning_rate": 0.04,
    "extra_trees": True,
    "min_child_samples": 5,
    "reg_lambda": 5,
    "colsample_bytree": 0.3,
}


def make_transfer(
    *,
    protease: str | None = None,
    encoders: Any = None,
    classifier: Any = None,
    cv: Any = 3,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> Pipeline:
    """Make a site model that starts from the shipped network, and so needs few sites.

    It is `make_succpred` with `PretrainedScores` as its first encoder, and gradient boosting from
    an initial score as its classifier. That score is the network's log-odds of the model's
    modification or, if the network does not know it, a weighted mean of all its log-odds. Trees on
    all the features then correct it, and there are more of them the more sites there are.

    Parameters
    ----------
    protease : str, default=None
        As in `make_succpred`. It reaches the trees' features; the network knows only trypsin.
    encoders : transformer or list, default=None
        Takes the place of the four encoders that follow `PretrainedScores`.
    classifier : classifier, default=None
        Takes the place of `InitialScoreClassifier`.
    modification : str, default=None
        What the sites are, which tells the network's task to start from. By default X's column
        `modification`. With neither, the labels decide, and succinylation is the likeliest.
    cv : int or splitter, default=3
    n_jobs : int, default=None
    random_state : int, RandomState or None, default=0
        These are as in `make_succpred`.

    Returns
    -------
    Pipeline
        Not yet fitted.

    Examples
    --------
    >>> list(make_transfer()["features"].named_transformers)[:2]
    ['pretrainedscores', 'trypticcontext']
    """
    union = encoder_union(usual_encoders() if encoders is None else encoders)
    if not isinstance(union, EncoderUnion):
        union = EncoderUnion([("columns", union)])
    given = union.transformer_list
    own = [member for member in given if isinstance(member[1], PretrainedScores)][:1]
    first = own or [("pretrainedscores", PretrainedScores())]
    members = first + [member for member in given if member not in own]
    if classifier is None:
        # The usual features give the same trees sooner if LightGBM keeps them dense.
        trees = regularised_trees(random_state, is_enable_sparse=encoders is not None, **_TREES)
        classifier = InitialScoreClassifier(trees)
    return make_succpred(
        protease=protease,
        encoders=union.set_params(transformer_list=members),
        classifier=classifier,
        cv=cv,
        modification=modification,
        n_jobs=n_jobs,
        random_state=random_state,
    )
