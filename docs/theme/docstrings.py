"""Griffe extensions that adapt the docstrings to the API reference."""

import re
from collections import defaultdict
from typing import Any

import griffe

import succpred

USER_METHODS = [
    "fit",
    "fit_transform",
    "transform",
    "get_feature_names_out",
    "get_support",
    "predict",
    "predict_proba",
    "decision_function",
    "score",
    "get_n_splits",
]
LIBRARIES = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn", "skopt": "scikit-optimize"}


class SeeAlsoLinks(griffe.Extension):
    """Turn numpydoc's "See Also" entries, which would run together, into a list of links."""

    def on_object(self, *, obj: griffe.Object, **kwargs: Any) -> None:
        for section in obj.docstring.parsed if has_our_docstring(obj) else []:
            if section.title == "See Also":
                section.value.description = linked_entries(section.value.description)


class InheritedMethods(griffe.Extension):
    """List each class's inherited methods in one line, with a link to their documentation.

    Most of our base classes are private, so the reference does not show bases, and repeating
    `fit` and `transform` under every encoder would bury its parameters.
    """

    def on_class(self, *, cls: griffe.Class, **kwargs: Any) -> None:
        if not has_our_docstring(cls):
            return
        if sentence := inherited_methods(griffe.dynamic_import(cls.path)):
            cls.docstring.parsed.insert(1, griffe.DocstringSectionText(sentence))


def has_our_docstring(obj: griffe.Object) -> bool:
    return obj.docstring is not None and obj.package.name == "succpred"


def linked_entries(entries: str) -> str:
    """Return lines of the form `name, name : description` as a Markdown list."""

    def item(entry: re.Match[str]) -> str:
        links = ", ".join(link(name) for name in entry["names"].split(", "))
        return f"- {links}{':' if entry['colon'] else ''}"

    return re.sub(r"^(?P<names>[\w.]+(?:, [\w.]+)*)(?:(?P<colon> :)|$)", item, entries, flags=re.M)


def link(name: str) -> str:
    """Link a name to its entry in the reference, if it has one."""
    short_name = name.rpartition(".")[2]
    for package in (succpred, succpred.datasets, succpred.plotting):
        if short_name in package.__all__:
            return f"[`{name}`][{package.__name__}.{short_name}]"
    return f"`{name}`"


def inherited_methods(kind: type) -> str:
    """Return a Markdown sentence that names the methods which a class inherits, if any."""
    by_base = defaultdict(list)
    for method in USER_METHODS:
        owners = [base for base in kind.__mro__ if method in vars(base) and is_documented(base)]
        if owners and method not in vars(kind):
            by_base[owners[0]].append(f"`{method}`")
    parts = [f"{', '.join(methods)} from {mention(base)}" for base, methods in by_base.items()]
    return f"**Inherited methods:** {'; '.join(parts)}." if parts else ""


def is_documented(base: type) -> bool:
    is_public_elsewhere = library_of(base) in LIBRARIES and not base.__name__.startswith("_")
    return is_public_elsewhere or base.__name__ in succpred.__all__


def mention(base: type) -> str:
    if library_of(base) in LIBRARIES:
        return f"{LIBRARIES[library_of(base)]}'s `{base.__name__}`"
    return link(base.__name__)


def library_of(base: type) -> str:
    return base.__module__.partition(".")[0]
