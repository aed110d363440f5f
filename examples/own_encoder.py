"""Write an encoder, compose it with two of ours, and measure what each adds in yeast.

It downloads PLMD once, needs the plot extra, and saves own_encoder.png.
"""

import numpy as np
from matplotlib import pyplot

import succpred as sp


class Charge(sp.SiteEncoder):
    """The charge of each residue in the window."""

    def __init__(self, flank: int = 10) -> None:
        self.flank = flank

    def feature_names(self) -> list[str]:
        return [f"charge_{offset:+d}" for offset in range(-self.flank, self.flank + 1)]

    def encode(self, sites: sp.Sites) -> np.ndarray:
        charges = [(residue in "KR") - (residue in "DE") for residue in sp.AMINO_ACIDS + "X"]
        return np.array(charges)[sp.windows(sites, self.flank)]


X, y = sp.datasets.fetch_plmd(return_X_y=True)
is_yeast = (X["species"] == "Saccharomyces cerevisiae").to_numpy()
X, y = X[is_yeast], y[is_yeast]
train, test = next(sp.ProteinKFold(3).split(X, y))

model = sp.make_succpred(encoders=[Charge(), sp.TrypticContext(), sp.ProteinComposition()])
model.fit(X.iloc[train], y[train])
importances = sp.encoder_importances(model, X.iloc[test], y[test])
print(importances.round(3))

figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
sp.plotting.plot_encoder_importance(importances, ax=left)
sp.plotting.plot_position_importance(model, ax=right)
figure.savefig("own_encoder.png", dpi=100)
