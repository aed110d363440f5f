"""The migration of transfer models that were stored in format v3."""

from typing import Any

import numpy as np

from succpred.models._transfer_classifier import InitialScoreClassifier

_PRETRAINED_TASKS = 8


class FormerHeadStart(InitialScoreClassifier):
    """The old `HeadStartClassifier`, whose first `n_start` features were the log-odds."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        n_start = state.pop("n_start", _PRETRAINED_TASKS)
        columns = None if n_start == _PRETRAINED_TASKS else range(n_start)
        state |= {"modification": "auto", "score_columns": columns}
        if "coef_" in state:
            state["score_columns_"] = np.arange(len(state["coef_"]))
        self.__class__ = InitialScoreClassifier
        self.__setstate__(state)
