"""Time one peer's encoder. `speed.py` runs this with the peers' own Python.

python peers.py (iFeatureOmegaCLI|protlearn) (CKSAAP|PseAAC) PEPTIDES
"""

import json
import sys
import tempfile
import time
from pathlib import Path

BATCH = 10_000  # iFeature holds every value as a Python object, which takes gigabytes

peer, encoder, file = sys.argv[1:]
peptides = Path(file).read_text().split()

if peer == "protlearn":
    import numpy as np
    from protlearn import features

    def encode(batch: list[str], folder: Path) -> object:
        if encoder == "PseAAC":
            return features.paac(batch, lambda_=20)[0]
        return np.hstack([features.cksaap(batch, k=gap)[0] for gap in range(5)])

else:
    import iFeatureOmegaCLI

    def encode(batch: list[str], folder: Path) -> object:
        (folder / "in.fasta").write_text("".join(f">p{n}\n{p}\n" for n, p in enumerate(batch)))
        settings = {"CKSAAP type 1": {"kspace": 4}, "PAAC": {"weight": 0.05, "lambdaValue": 20}}
        (folder / "settings.json").write_text(json.dumps(settings))
        protein = iFeatureOmegaCLI.iProtein(str(folder / "in.fasta"))
        protein.import_parameters(str(folder / "settings.json"))
        protein.get_descriptor("PAAC" if encoder == "PseAAC" else "CKSAAP type 1")
        return protein.encodings


with tempfile.TemporaryDirectory() as name:
    began = time.perf_counter()
    for start in range(0, len(peptides), BATCH):
        matrix = encode(peptides[start : start + BATCH], Path(name))
        assert matrix.shape[1] == {"CKSAAP": 2000, "PseAAC": 40}[encoder]
    print(time.perf_counter() - began)
