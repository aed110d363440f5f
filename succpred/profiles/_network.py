"""The convolutional network that turns per-residue inputs into tracks, run with NumPy."""

import hashlib
import io
from functools import cache
from importlib.resources import files
from weakref import WeakValueDictionary

import numpy as np
from scipy.special import expit, softmax

ANGLES = ("phi", "psi", "theta", "tau")
# Columns of the last layer. An angle is a sine and a cosine.
OUTPUTS = {
    "pssm": slice(0, 20),
    "frequency": slice(20, 40),
    "ss3": slice(40, 43),
    "asa": slice(43, 44),
    "disorder": slice(44, 45),
    **{angle: slice(45 + 2 * i, 47 + 2 * i) for i, angle in enumerate(ANGLES)},
}
PSSM_UNIT = 3.0
ASA_UNIT = 50.0

_networks: WeakValueDictionary[str, "Network"] = WeakValueDictionary()


class Network:
    """Residual blocks of dilated convolutions, each also told the sequence's mean state.

    A process holds one object per set of weights. A pickle carries the weights themselves.
    """

    def __init__(self, archive: bytes, digest: str) -> None:
        self._archive = archive
        self.digest = digest
        with np.load(io.BytesIO(archive)) as arrays:
            self._dilations = arrays["dilations"].tolist()
            self._weights = {name: arrays[name].astype(np.float32) for name in arrays}

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return load_network, (self._archive,)

    def _linear(self, layer: str, inputs: np.ndarray) -> np.ndarray:
        outputs = inputs @ self._weights[f"{layer}.weight"].T
        outputs += self._weights[f"{layer}.bias"]
        return outputs

    def tracks(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Predict every track of one sequence. Batching would change the float32 products."""
        state = self._linear("first", inputs)
        length, width = state.shape
        for block, dilation in enumerate(self._dilations):
            centre = _normalise(state)
            taps = np.zeros((length, 3, width), dtype=np.float32)
            taps[dilation:, 0] = centre[:-dilation]
            taps[:, 1] = centre
            taps[:-dilation, 2] = centre[dilation:]
            update = self._linear(f"local.{block}", taps.reshape(length, -1))
            update += self._linear(f"whole.{block}", centre.mean(axis=0))
            state += self._linear(f"mix.{block}", np.maximum(update, 0))
        last = self._linear("last", _normalise(state))
        raw = {track: last[:, columns] for track, columns in OUTPUTS.items()}
        return {
            "pssm": raw["pssm"] * PSSM_UNIT,
            "frequency": softmax(raw["frequency"], axis=1),
            "ss3": softmax(raw["ss3"], axis=1),
            "asa": np.maximum(raw["asa"][:, 0] * ASA_UNIT, 0),
            "disorder": expit(raw["disorder"][:, 0]),
            **{angle: np.degrees(np.arctan2(*raw[angle].T)) for angle in ANGLES},
        }


def _normalise(state: np.ndarray) -> np.ndarray:
    centred = state - state.mean(axis=1, keepdims=True)
    variance = np.einsum("ij,ij->i", centred, centred) / state.shape[1]
    centred /= np.sqrt(variance + 1e-5)[:, None]
    return centred


def load_network(archive: bytes) -> Network:
    """Return the process's one network with the weights in this `.npz` content."""
    digest = hashlib.sha256(archive).hexdigest()
    network = _networks.get(digest)
    if network is None:
        network = _networks[digest] = Network(archive, digest)
    return network


@cache
def shipped_network(name: str) -> Network:
    """Load a network from the package's own weights."""
    return load_network((files("succpred") / "weights" / f"{name}.npz").read_bytes())
