"""What opens the transfer models of format v3."""

from typing import Any

import numpy as np

from succpred.models._transfer_classifier import InitialScoreClassifier

_SHIPPED_TASKS = 8


class FormerHeadStart(InitialScoreClassifier):
    """The classifier that took its first `n_start` features for the log-odds."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        n_start = state.pop("n_start", _SHIPPED_TASKS)
        columns = None if n_start == _SHIPPED_TASKS else range(n_start)
        state |= {"modification": "auto", "score_columns": columns}
        if "coef_" in state:
            state["score_columns_"] = np.arange(len(state["coef_"]))
        self.__class__ = InitialScoreClassifier
        self.__setstate__(state)
