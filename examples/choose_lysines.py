"""Choose three lysines of one protein to mutate, and draw choose_lysines.png (plot extra)."""

from matplotlib import pyplot

import succpred as sp

# Human Cu/Zn superoxide dismutase, numbered with its first methionine.
SOD1 = (
    "MATKAVCVLKGDGPVQGIINFEQKESNGPVKVWGSIKGLTEGLHGFHVHEFGDNTAGCTSAGPHFNPLSRKHGGPKDEERHVGDLGNVTADKDGVAD"
    "VSIEDSVISLSGDHCIIGRTLVVHEKADDLGKGGNEESTKTGNAGSRLACGVIGIAQ"
)

sites = sp.predict_sites({"SOD1": SOD1})
shown = sites.nsmallest(3, "rank")[["position", "peptide", "probability_if_modified"]]
print(shown.round(2).to_string(index=False))
if sites["in_training"].any():
    print("The model was trained on this protein, so it may have memorised its known sites.")
print("\nA tryptic digest cannot detect these lysines, so their low scores rule nothing out:")
undetectable = sites.loc[~sites["observable"], ["position", "peptide", "other_proteases"]]
print(undetectable.to_string(index=False))

best = sites["rank"].argmin()
explanation = sp.explain_sites(sp.lysine_sites({"SOD1": SOD1}))
print(f"\nWhy K{sites['position'][best]}, in log-odds:")
print(explanation.by_encoder.iloc[best].round(2).to_string())

figure, axes = pyplot.subplot_mosaic(
    "AA;BC", figsize=(10, 6), width_ratios=[1, 2], layout="constrained"
)
sp.plotting.plot_protein_scores(sites, ax=axes["A"])
sp.plotting.plot_explanation(explanation, best, ax=axes["B"])
sp.plotting.plot_explanation(explanation, best, by="residue", ax=axes["C"])
for name in "BC":
    axes[name].set_title(f"K{sites['position'][best]}", loc="left")
figure.savefig("choose_lysines.png", dpi=90)
