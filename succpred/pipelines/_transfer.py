"""Transfer learning: a site model that starts from the pretrained network."""

from typing import Any

from succpred.classifiers import regularised_trees
from succpred.encoders import EncoderUnion, encoder_union
from succpred.models import InitialScoreClassifier, PretrainedScores
from succpred.pipelines._succpred import default_encoders, make_succpred
from succpred.splitting import SitePipeline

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
) -> SitePipeline:
    """Make a site model that starts from the pretrained network, and so needs few training sites.

    It is `make_succpred` with `PretrainedScores` as its first encoder, and gradient boosting from
    an initial score as its classifier. The initial score is a weighted sum of the network's
    log-odds of eight modifications. If the network knows your modification, the weights start at
    that one; otherwise they start equal. Gradient-boosted trees on all the features then correct
    the initial score. The more sites you have, the more trees are grown.

    Read more in the [user guide](../training.md#how-transfer-works).

    Parameters
    ----------
    protease : str, default=None
        The protease used in the study, as in `make_succpred`. It affects the features of the trees,
        but not the network, which always assumes trypsin.
    encoders : transformer or list, default=None
        Replaces the four encoders of `make_succpred`, which follow `PretrainedScores`.
    classifier : classifier, default=None
        Replaces the default classifier, an `InitialScoreClassifier`.
    cv : int or splitter, default=3
        The inner folds, for the calibration and the threshold. A number means `ProteinKFold`.
    modification : str, default=None
        The modification that the labels describe, which selects the network's output to start from.
        By default it is read from X's column `modification`. If that is missing too, it is inferred
        from the labels, with a prior that favours succinylation.
    n_jobs : int, default=None
        The number of inner folds to fit in parallel.
    random_state : int, RandomState or None, default=0
        Seeds the inner folds and LightGBM.

    Returns
    -------
    SitePipeline
        An unfitted Pipeline of the steps `sites`, `features` and `classifier`.

    Examples
    --------
    >>> list(make_transfer()["features"].named_transformers)[:2]
    ['pretrainedscores', 'trypticcontext']
    """
    union = encoder_union(default_encoders() if encoders is None else encoders)
    if not isinstance(union, EncoderUnion):
        union = EncoderUnion([("columns", union)])
    given = union.transformer_list
    pretrained = [pair for pair in given if isinstance(pair[1], PretrainedScores)][:1]
    first = pretrained or [("pretrainedscores", PretrainedScores())]
    transformers = first + [pair for pair in given if pair not in pretrained]
    if classifier is None:
        # On the default features, dense storage gives the same trees faster.
        trees = regularised_trees(random_state, is_enable_sparse=encoders is not None, **_TREES)
        classifier = InitialScoreClassifier(trees)
    return make_succpred(
        protease=protease,
        encoders=union.set_params(transformer_list=transformers),
        classifier=classifier,
        cv=cv,
        modification=modification,
        n_jobs=n_jobs,
        random_state=random_state,
    )
