"""What each part of `make_succpred` is worth: cross-validation by family, on training data only."""

from site_data import without_test_proteins
from sklearn.base import clone
from sklearn.pipeline import make_pipeline, make_union

import succpred as sp

X, y = without_test_proteins(*sp.datasets.fetch_hasan("train", return_X_y=True))
template = sp.make_succpred()
encoders, trees = dict(template["features"].transformer_list), template["classifier"].estimator


def model(*chosen: sp.SiteEncoder) -> object:
    return clone(make_pipeline(make_union(*chosen), trees))


models = {"all": model(*encoders.values())}
for left_out in encoders:
    models[f"without {left_out}"] = model(*(e for name, e in encoders.items() if name != left_out))
for extra in (sp.OneHotWindow(4), sp.ProteinSize()):
    models[f"with {extra}"] = model(*encoders.values(), extra)
tracks = [sp.StructureWindow(2), sp.Disorder(0), sp.PSSM(0)]
models["with predicted tracks"] = model(*encoders.values(), *tracks)

result = sp.evaluate(models, X, y, cv=sp.ProteinKFold(3, identity=0.3), n_bootstrap=300)
metrics = ["auroc", "auprc", "within_protein_auroc"]
print(result.table[metrics].round(4).to_string())
print(result.differences("all").query("metric in @metrics").round(4).to_string())
