"""Validation of LightGBM's text format for trees, before LightGBM parses it.

LightGBM does not check the text, so a damaged index can make it crash or loop forever. A model
file may come from anyone, so every field is checked here: its length, its range and, for the
child indices, that they form a tree. The text is then rebuilt from the checked fields alone.
"""

import json
import re

import numpy as np
from lightgbm import Booster

MAX_LEAVES = 4096  # SHAP's memory grows with the square of a tree's depth

_HEADER = {
    "version": r"v[34]",
    "num_class": "1",
    "num_tree_per_iteration": "1",
    "label_index": "0",
    "max_feature_idx": r"\d{1,7}",
    "objective": r"binary sigmoid:\d+(\.\d+)?|cross_entropy",
    "feature_names": r"[^\x00-\x1f]+",
    "feature_infos": r"[ -~]+",
}
_INTEGERS = re.compile(r"[-0-9 ]*")
_DECIMALS = re.compile(r"[-+.0-9einfa ]*")
_DECIMALS_BY_SPLIT = ["split_gain", "threshold", "internal_value", "internal_weight"]


def checked_booster(text: str) -> Booster:
    """Load the trees of a binary classifier from text. Raise a ValueError if they are invalid."""
    body, _, tail = text.partition("\nend of trees\n")
    head, *trees = re.split(r"\nTree=\d+\n", body)
    header = _fields(head)
    _require(bool(tail and trees), "end")
    for name, pattern in _HEADER.items():
        _require(bool(re.fullmatch(pattern, header.get(name, ""), re.ASCII)), name)
    lines = ["tree", *(f"{name}={header[name]}" for name in _HEADER)]
    lines += ["average_output"] * ("average_output" in header)
    for number, tree in enumerate(trees):
        fields = _checked_tree(_fields(tree), int(header["max_feature_idx"]) + 1)
        lines += ["", f"Tree={number}", *(f"{name}={values}" for name, values in fields.items())]
    categories = json.dumps(json.loads(tail.partition("\npandas_categorical:")[2] or "null"))
    lines += ["", "end of trees", "", f"pandas_categorical:{categories}", ""]
    return Booster(model_str="\n".join(lines))


def _checked_tree(given: dict[str, str], n_features: int) -> dict[str, str]:
    """Validate the fields of one tree, and return those that LightGBM needs."""
    kept = {}

    def numbers(name: str, count: int, low: int | None = None, high: int = 2**31) -> np.ndarray:
        """Check and keep a field of `count` numbers: integers in [low, high) if `low` is given."""
        tokens, pattern = given.get(name, "").split(), _DECIMALS if low is None else _INTEGERS
        kept[name] = " ".join(tokens)
        _require(len(tokens) == count and bool(pattern.fullmatch(kept[name])), name)
        values = np.array(tokens, dtype=float)
        _require(low is None or not count or low <= values.min() <= values.max() < high, name)
        return values

    leaves = int(numbers("num_leaves", 1, 1, MAX_LEAVES + 1)[0])
    splits, n_sets = leaves - 1, int(numbers("num_cat", 1, 0, leaves)[0])
    numbers("shrinkage", 1)
    _require(np.isfinite(numbers("leaf_value", leaves)).all(), "leaf_value")
    numbers("leaf_count", leaves, 0)
    numbers("leaf_weight", leaves if splits else len(given.get("leaf_weight", "").split()[:1]))
    numbers("internal_count", splits, 0)
    numbers("split_feature", splits, 0, n_features)
    thresholds = {name: numbers(name, splits) for name in _DECIMALS_BY_SPLIT}["threshold"]
    by_category = numbers("decision_type", splits, 0, 12) % 2 == 1
    _require(
        np.isin(thresholds[by_category], range(n_sets)).all() if n_sets else not by_category.any(),
        "threshold",
    )

    # Every node except the root must be a child exactly once, and come after its parent. Then
    # there is no cycle, and every path ends in a leaf. Leaves have negative indices.
    children = np.array([numbers(f"{side}_child", splits, -leaves) for side in ("left", "right")])
    nodes = [*range(-leaves, 0), *range(1, splits)] if splits else []
    is_later = (children < 0) | (children > np.arange(splits))
    _require(is_later.all() and np.sort(children, None).tolist() == nodes, "child")
    if n_sets:
        bounds = numbers("cat_boundaries", n_sets + 1, 0)
        _require((np.diff(bounds) > 0).all(), "cat_boundaries")
        numbers("cat_threshold", int(bounds[-1]), 0, 2**32)
    if numbers("is_linear", 1, 0, 2)[0]:
        terms = int(numbers("num_features", leaves, 0).sum())
        numbers("leaf_const", leaves)
        numbers("leaf_features", terms, 0, n_features)
        numbers("leaf_coeff", terms)
    return kept


def _fields(text: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in text.split("\n"))


def _require(holds: bool | np.bool_, name: str) -> None:
    if not holds:
        raise ValueError(f"its trees have a wrong or missing {name}")
