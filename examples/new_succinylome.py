"""Check a new set of sites, find its motifs and missed sites, and write report.html (plot extra).

    python examples/new_succinylome.py [SITES [FASTA]]

With no file it takes the yeast succinylome in PLMD, and compares it with other published sites.
It also saves study_check.png and motifs.png.
"""

import sys

from matplotlib import pyplot

import succpred as sp

if sys.argv[1:]:
    X, y = sp.read_sites(*sys.argv[1:])
    report = sp.study_report(X, y, title=sys.argv[1])
else:
    X, y = sp.datasets.fetch_plmd(return_X_y=True)
    is_yeast = (X["species"] == "Saccharomyces cerevisiae").to_numpy()
    X, y = X[is_yeast], y[is_yeast]
    # The study is itself published, so take it out of the known sites.
    known = sp.datasets.fetch_known_sites()
    known = known.without(modification="succinylation", species="Saccharomyces cerevisiae")
    report = sp.study_report(X, y, known=known, title="Yeast")

print(report)
report.save("report.html")

sp.plotting.plot_study_check(report.check).figure.savefig("study_check.png", dpi=100)

figure, (left, right) = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
sp.plotting.plot_motifs(sp.find_motifs(X, y), ax=left)
sp.plotting.plot_enrichment(X, y, ax=right)
figure.savefig("motifs.png", dpi=90)
