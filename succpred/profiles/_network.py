"""The convolutional network that turns per-residue inputs into tracks, run with NumPy."""

import hashlib
import io
from functools import cache, lru_cache
from importlib.resources import files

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


class Network:
    """Residual blocks of dilated convolutions. Each also gets the mean state of the whole sequence.

    The only attribute, which is stored with a fitted model, is `archive`: the content of the `.npz`
    file that `examples/recipes/track_training.py` writes.
    """

    def __init__(self, archive: bytes) -> None:
        self.archive = archive

    @property
    def digest(self) -> str:
        """The SHA-256 of the weights."""
        return _digest(self.archive)

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """Run the network on inputs of shape (residues, columns), or on a stack of them.

        NumPy multiplies each matrix of a stack separately, so a sequence's result is bit-for-bit
        the same whichever sequences it is stacked with. One product over all the rows would not
        guarantee that.
        """
        weights = _weights(self.archive)

        def linear(layer: str, values: np.ndarray) -> np.ndarray:
            values = values @ weights[f"{layer}.weight"].T
            values += weights[f"{layer}.bias"]
            return values

        state = linear("first", inputs)
        width = state.shape[-1]
        taps = np.empty((*state.shape[:-1], 3 * width), dtype=np.float32)
        before, after = taps[..., :width], taps[..., 2 * width :]
        for block, dilation in enumerate(weights["dilations"].astype(int)):
            taps[..., width : 2 * width] = centre = _normalise(state)
            before[..., :dilation, :] = after[..., -dilation:, :] = 0
            before[..., dilation:, :] = centre[..., :-dilation, :]
            after[..., :-dilation, :] = centre[..., dilation:, :]
            update = linear(f"local.{block}", taps)
            update += linear(f"whole.{block}", centre.mean(axis=-2, keepdims=True))
            state += linear(f"mix.{block}", np.maximum(update, 0, out=update))
        return linear("last", _normalise(state))

    def tracks(self, inputs: np.ndarray) -> dict[str, np.ndarray]:
        """Predict every track of one sequence, or of a stack of sequences of one length."""
        last = self.outputs(inputs)
        raw = {track: last[..., columns] for track, columns in OUTPUTS.items()}
        return {
            "pssm": raw["pssm"] * PSSM_UNIT,
            "frequency": softmax(raw["frequency"], axis=-1),
            "ss3": softmax(raw["ss3"], axis=-1),
            "asa": np.maximum(raw["asa"][..., 0] * ASA_UNIT, 0),
            "disorder": expit(raw["disorder"][..., 0]),
            **{a: np.degrees(np.arctan2(raw[a][..., 0], raw[a][..., 1])) for a in ANGLES},
        }


def _normalise(state: np.ndarray) -> np.ndarray:
    centred = state - state.mean(axis=-1, keepdims=True)
    variance = np.einsum("...j,...j->...", centred, centred) / state.shape[-1]
    centred /= np.sqrt(variance + 1e-5)[..., None]
    return centred


@lru_cache(maxsize=8)
def _digest(archive: bytes) -> str:
    return hashlib.sha256(archive).hexdigest()


@lru_cache(maxsize=8)
def _weights(archive: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(archive)) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}


_shared = lru_cache(maxsize=8)(Network)


def load_network(archive: bytes) -> Network:
    """Return one shared network for these weights, so that a pickle holds them once."""
    return _shared(archive)


@cache
def shipped_network(name: str) -> Network:
    """Load a network from the package's own weights."""
    return load_network((files("succpred") / "weights" / f"{name}.npz").read_bytes())
