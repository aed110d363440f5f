import ast
import importlib
import inspect
import subprocess
import sys

from helpers import ROOT

from succpred import KnownSites

LAYERS = [
    {"runtime", "stored"},
    {"names"},
    {"_mmseqs", "sites"},
    {"sequences"},
    {"profiles"},
    {"splitting"},
    {"classifiers"},
    {"encoders"},
    {"sampling", "selection"},
    {"known"},
    {"models"},
    {"pipelines"},
    {"evaluation"},
    {"io"},
    {"datasets"},
    {"plotting"},
    {"study"},
    {"cli"},
    {"__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imports():
    for path in (ROOT / "succpred").rglob("*.py"):
        part = path.relative_to(ROOT / "succpred").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
                yield from ((part, prefix + alias.name.split(".")) for alias in node.names)


def test_imports_run_one_way():
    ours = {(part, name[1]) for part, name in imports() if name[0] == "succpred"}
    assert ("models", "encoders") in ours
    assert [(a, b) for a, b in ours if a != b and LEVEL[b] >= LEVEL[a]] == [("known", "io")]


def test_the_only_upward_import_is_inside_known_sites_read():
    statement = "from succpred.io import passing_reports"
    assert [name for part, name in imports() if part == "known" and name[1:2] == ["io"]] == [
        ["succpred", "io", "passing_reports"]
    ]
    assert statement in inspect.getsource(KnownSites.read)


def test_models_are_fitted_stored_and_evaluated_without_the_file_readers(tmp_path):
    script = """
import pickle, sys
import numpy as np
import succpred as sp

rng = np.random.default_rng(0)
proteins = {f"P{n}": "".join(rng.choice(list("ACDEFGHIKKLMNPQRSTVWY"), 150)) for n in range(20)}
X = sp.lysine_sites(proteins)
y = rng.random(len(X)) < 0.3
known = sp.KnownSites(X[::7], modification="acetylation")
encoders = [sp.WindowProperties(), sp.KnownSiteEvidence(known)]
model = sp.make_succpred(encoders=encoders, modification="succinylation", cv=2)
sp.evaluate(model, X, y, cv=2)
pickle.loads(pickle.dumps(model.fit(X, y))).predict(X)
sp.save_model(model, sys.argv[1])
sp.load_model(sys.argv[1]).predict(X)
sp.predict_sites(proteins, known=known)
print("succpred.known" in sys.modules, "succpred.io" in sys.modules)
"""
    command = [sys.executable, "-c", script, tmp_path / "model.succpred"]
    assert subprocess.check_output(command, text=True).split() == ["True", "False"]


def test_packages_are_entered_by_their_front_door():
    def is_offered(package, *rest):
        offered = getattr(importlib.import_module(f"succpred.{package}"), "__all__", None)
        return len(rest) <= 1 and all(n in offered if offered else n[0] != "_" for n in rest)

    ours = [(part, name[1:]) for part, name in imports() if name[0] == "succpred"]
    assert not is_offered("sites", "_groups", "protein_groups")
    assert [name for part, name in ours if part != name[0] and not is_offered(*name)] == []


def test_no_private_names_of_other_libraries_are_imported():
    # scikit-learn's constraints on parameters have no public path, and imbalanced-learn uses them.
    allowed = ["sklearn", "utils", "_param_validation"]
    theirs = [name for _, name in imports() if name[0] != "succpred" and name[:3] != allowed]
    assert [name for name in theirs if any(word.startswith("_") for word in name)] == []


def test_no_private_attributes_of_other_libraries_are_used():
    """A private name must be one that the package defines, or one of scikit-learn's hooks."""
    allowed = {
        "_validate_params",  # which checks `_parameter_constraints`
        *("_safe_indexing", "_exit"),  # scikit-learn's and os's: public, despite their names
        *("_asdict", "_field_defaults", "_fields", "_make", "_replace"),  # of named tuples
    }
    used, defined = set(), set()
    for path in (ROOT / "succpred").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Attribute(attr=name, ctx=ast.Load()):
                    used.add(name)
                case ast.Call(
                    func=ast.Name(id="getattr" | "hasattr"), args=[_, ast.Constant(name), *_]
                ):
                    used.add(name)
                case ast.Call(func=ast.Attribute(attr="get"), args=[ast.Constant(str(name)), *_]):
                    used.add(name)
                case ast.FunctionDef(name=name) | ast.Attribute(attr=name):
                    defined.add(name)
                case ast.Name(id=name, ctx=ast.Store()):
                    defined.add(name)
    private = {name for name in used if name.startswith("_") and not name.endswith("__")}
    assert "_validate_params" in private
    assert private - defined - allowed == set()


def test_importing_loads_no_torch_matplotlib_or_weights():
    script = """
import sys
opened = []
sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
import succpred
succpred.predict_sites, succpred.evaluate, succpred.plotting, succpred.datasets
print(*{"torch", "transformers", "matplotlib"} & set(sys.modules))
print(*[name for name in opened if name.endswith((".npz", ".xz", ".succpred"))])
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == []
