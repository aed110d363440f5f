"""Every public name has a whole docstring."""

import dataclasses
import inspect
import re

import pytest

import succpred as sp

PUBLIC = {
    name: member
    for package in (sp, sp.datasets, sp.plotting)
    for name in package.__all__
    if inspect.isclass(member := getattr(package, name)) or inspect.isfunction(member)
}
each_name = pytest.mark.parametrize("member", PUBLIC.values(), ids=PUBLIC)


def sections(member):
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(member.__doc__), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def entries(section):
    """Return what follows the colon, by name."""
    lines = re.findall(r"^(\S.*?) : (.*)", section, re.M)
    return {name.lstrip("*"): kind for names, kind in lines for name in names.split(", ")}


@each_name
def test_every_parameter_is_described_with_its_default(member):
    parameters = inspect.signature(member).parameters
    if dataclasses.is_dataclass(member):
        assert {name for name in parameters if name[0] != "_"} <= set(
            entries(sections(member)["Attributes"])
        )
        return
    described = entries(sections(member).get("Parameters", ""))
    assert set(described) == set(parameters)
    for name, parameter in parameters.items():
        if parameter.default is not parameter.empty:
            assert f"default={parameter.default!r}" in described[name].replace('"', "'"), name


@each_name
def test_the_result_is_described(member):
    found = sections(member)
    if inspect.isfunction(member) and member.__annotations__["return"] is not None:
        assert {"Returns", "Yields"} & set(found)


@each_name
def test_a_notebook_can_show_the_source(member):
    assert member.__name__ in inspect.getsource(member)


@each_name
def test_papers_stand_under_references(member):
    references = sections(member).get("References", "")
    assert member.__doc__.count("doi:") == references.count("doi:")
