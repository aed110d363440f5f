"""Train the pretrained models, and write succpred/weights/shipped.succpred. Needs MMseqs2."""

from pathlib import Path

from protein_stage import (
    EVIDENCE,
    evidence_model,
    matching_threshold,
    protein_model,
    studied_species,
)
from site_data import NOTHING, PRETRAINED, SUCCINYLATION, LeftOut
from site_network import labels, site_model, site_network

import succpred as sp
from succpred.models import save_models


def proteome_model(modification: str, without: LeftOut = NOTHING) -> sp.ProteomeModel:
    """Train the site model, the protein model and, for succinylation, the evidence model."""
    of_sites = site_model(labels(without), modification)
    model = sp.ProteomeModel(of_sites, protein_model(modification, without))
    model.set_params(threshold=matching_threshold(model, studied_species(modification, without)))
    if modification == SUCCINYLATION:
        evidence = evidence_model(of_sites, without)
        model.set_params(evidence_model=evidence, evidence_modifications=EVIDENCE)
    return model


if __name__ == "__main__":
    models = {f"{kind}_network": site_network(labels(), kind) for kind in ("site", "peptide")}
    for name in PRETRAINED:
        whole = models[f"{name}_proteome"] = proteome_model(name)
        models |= {f"{name}_site": whole.site_model, f"{name}_protein": whole.protein_model}
        models[f"{name}_peptide"] = site_model(labels(), name, "peptide")
        print(f"{name}: threshold {whole.threshold}", flush=True)
    path = Path(__file__).parents[2] / "succpred/weights/shipped.succpred"
    save_models({"model": models[f"{SUCCINYLATION}_proteome"]} | models, path)
