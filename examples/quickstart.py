"""Score three well-known proteins, then cross-validate and pickle a Pipeline. Needs no data."""

import pickle

from sklearn.model_selection import cross_val_score

import succpred as sp

proteins = {
    "histone_H3.1": "MARTKQTARKSTGGKAPRKQLATKAARKSAPATGGVKKPHRYRPGTVALREIRRYQKSTELLIRKLPFQRLVREI"
    "AQDFKTDLRFQSSAVMALQEACEAYLVGLFEDTNLCAIHAKRVTIMPKDIQLARRIRGERA",
    "cytochrome_c": "MGDVEKGKKIFIMKCSQCHTVEKGGKHKTGPNLHGLFGRKTGQAPGYSYTAANKNKGIIWGEDTLMEYLENPKKY"
    "IPGTKMIFVGIKKKEERADLIAYLKKATNE",
    "ubiquitin": "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG",
}
print("The two most likely sites of each protein, by the pretrained model:")
best = sp.predict_sites(proteins, top=2)
print(best[["protein", "position", "probability", "predicted", "in_training"]].round(2))

X, y = sp.datasets.make_sites()
model = sp.make_succpred()
scores = cross_val_score(model, X, y, cv=sp.ProteinKFold(3), scoring="roc_auc")
print(f"\nAUROC on synthetic sites, in folds by protein: {scores.round(2)}")

stored = pickle.dumps(model.fit(X, y))
same = (pickle.loads(stored).predict_proba(X) == model.predict_proba(X)).all()
print(f"The fitted Pipeline pickles to {len(stored) // 1000} kB; same scores after loading: {same}")
