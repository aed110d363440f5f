"""Measure how the source of the per-residue tracks affects each model, on `fetch_cplm`.

Needs BLAST+, the esm extra, and the B. subtilis proteome under $SUCCPRED_DATA/proteomes.
It writes the PSI-BLAST database to the path that it is given:

    python examples/benchmarks/sources.py database.fasta
"""

import sys
import time
from pathlib import Path

import succpred as sp
from succpred.classifiers import lightgbm_classifier
from succpred.sequences import read_proteins

X, y = sp.datasets.fetch_cplm(return_X_y=True)
sequences = list(X["sequence"].unique())

pool = dict(read_proteins(sp.datasets.data_home() / "proteomes/bsubtilis_224308.fasta.gz"))
for species in ("Escherichia coli", "Mycobacterium tuberculosis", "Saccharomyces cerevisiae"):
    pool |= sp.datasets.fetch_proteome(species)
database = Path(sys.argv[1])
database.write_text("".join(f">protein\n{s}\n" for s in sorted({*pool.values(), *sequences})))

# The source of the PSSM, and that of structure and disorder, which PSI-BLAST does not supply.
sources = {
    "predicted": (sp.PredictedProfiles(), sp.PredictedProfiles()),
    "PSI-BLAST": (sp.PsiBlast(database), sp.PredictedProfiles()),
    "ESM-2": (sp.ESM2Profiles(), sp.ESM2Profiles()),
}
ours = [encoder for _, encoder in sp.make_succpred()["features"].transformer_list]
paper_ranker = lightgbm_classifier(random_state=0)  # the gain in LightGBM at its defaults
models: dict[str, dict] = {"Success": {}, "IFS-LightGBM": {}, "ours with tracks": {}}
for name, (pssm, other) in sources.items():
    began = time.perf_counter()
    residues = sum(map(len, pssm.get(sequences, "pssm")))
    print(f"{name}: {residues / (time.perf_counter() - began):.0f} residues a second", flush=True)
    models["Success"][name] = sp.make_success(pssm=pssm, structure=other)
    ifs = sp.make_ifs_lightgbm(pssm=pssm, disorder=other, tune=False, cv=2, scoring="roc_auc")
    models["IFS-LightGBM"][name] = ifs.set_params(
        select__ranker=paper_ranker, select__search=[351], select__rank_in_folds=False
    )
    tracks = [
        sp.PSSM(0, source=pssm),
        sp.StructureWindow(2, source=other),
        sp.Disorder(0, source=other),
    ]
    models["ours with tracks"][name] = sp.make_succpred(encoders=ours + tracks, cv=2)
models["ours with tracks"]["none"] = sp.make_succpred(cv=2)

for name, variants in models.items():
    result = sp.evaluate(variants, X, y, cv=sp.ProteinKFold(3), baseline="none" in variants)
    print(name, result.summary().T[["auroc", "auprc", "mcc"]].to_string(), sep="\n")
    gaps = result.differences("none" if "none" in variants else "predicted")
    print(gaps.query("metric == 'auroc'").round(3).to_string(), flush=True)
