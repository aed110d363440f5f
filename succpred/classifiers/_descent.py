"""Training an ensemble of small networks with NumPy, all members at once on their own rows."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from succpred.runtime import progress

Layers = list[np.ndarray]  # weights and biases alternately; the first axis is the member

BATCH = 512
LEARNING_RATE = 4e-3
DECAY = 4e-4  # the weight decay per step
# Small data sets start with a stronger weight decay, which fades. Early stopping then also selects
# the strength of the regularisation.
FIRST_DECAY, FADING = 0.8, 0.9  # the initial decay per epoch, and its factor after each epoch
NEGATIVES = 0.35  # the fraction of the rows with no positive label that each epoch samples
MIN_STEPS = 10  # per epoch, however few rows there are
PATIENCE = 2  # epochs


@dataclass(frozen=True)
class TrainingData:
    """The training rows. Member i is never trained on the rows whose `fold` is i."""

    inputs: np.ndarray  # whole multiples of `step`
    step: float
    fold: np.ndarray
    labels: np.ndarray  # one column for each task, like `weights` and `offsets`
    weights: np.ndarray
    offsets: np.ndarray  # fixed log-odds that are added to the network's output

    def held_out_odds(self, layers: Layers) -> np.ndarray:
        """Return each row's log-odds, without its offset, from the member that held it out."""
        odds = np.empty_like(self.offsets)
        for member in range(len(layers[0])):
            own, held = [layer[member] for layer in layers], np.flatnonzero(self.fold == member)
            for rows in np.split(held, range(2048, len(held), 2048)):
                odds[rows] = _forward(own, self.inputs[rows] * np.float32(self.step))[-1]
        return odds


def trained_layers(
    data: TrainingData, hidden: tuple[int, ...], max_epochs: int, random: np.random.Generator
) -> Layers:
    """Train with AdamW, and return the averaged weights of the epoch with the lowest held-out loss.

    Each epoch samples only a fraction of the negative rows, and weights them up to keep the loss
    unbiased. The weights that are evaluated and returned are a running mean over about one epoch,
    which is less noisy than the weights of the last step.
    """
    labels, weights, members = data.labels, data.weights, data.fold.max() + 1
    layers = _initial_layers(members, [data.inputs.shape[1], *hidden, labels.shape[1] + 1], random)
    expected = (weights * expit(data.offsets)).sum(axis=0)
    layers[-1][..., :-1] = np.log(((weights * labels).sum(axis=0) + 1e-3) / (expected + 1e-3))
    moment, square = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    mean, best, losses, count = [layer.copy() for layer in layers], layers, [], 0
    probability = np.where((labels * weights).any(axis=1), 1, NEGATIVES)
    drawn_weights = (weights / (probability[:, None] * weights.sum(axis=1).mean())).astype(
        np.float32
    )
    pools = [np.flatnonzero(data.fold != member) for member in range(members)]
    n_steps = max(int(probability.sum() * (members - 1) / members / BATCH), MIN_STEPS)
    for epoch in progress(range(max_epochs), "Training the network"):
        decay = max(DECAY, FIRST_DECAY * FADING**epoch / n_steps)
        draws = np.array(
            [_sampled_rows(pool, probability, n_steps * BATCH, random) for pool in pools]
        )
        for rows in np.split(draws, n_steps, axis=1):
            inputs, count = data.inputs[rows] * np.float32(data.step), count + 1
            gradients = _gradients(
                layers, inputs, data.offsets[rows], labels[rows], drawn_weights[rows]
            )
            rate = LEARNING_RATE * (1 - 0.999**count) ** 0.5 / (1 - 0.9**count)
            for layer, gradient, first, second, kept in zip(
                layers, gradients, moment, square, mean, strict=True
            ):
                first += 0.1 * (gradient - first)
                second += (
                    0.001 * (gradient * gradient - second) + 1e-20
                )  # subnormal floats are slow
                layer *= 1 - decay * (layer.shape[1] > 1)  # biases do not decay
                layer -= rate * first / (np.sqrt(second) + 1e-8)
                kept += (layer - kept) / min(count, n_steps)
        odds = data.held_out_odds(mean) + data.offsets
        losses.append((weights * (np.logaddexp(0, odds) - labels * odds)).sum())
        if np.argmin(losses) == epoch:
            best = [layer.copy() for layer in mean]
        elif decay == DECAY and np.argmin(losses) <= epoch - PATIENCE:
            break
    return best


def merged_networks(first: Layers, second: Layers) -> Layers:
    """Merge two networks into one wider network, whose output for each task is their sum."""
    corner = np.zeros((len(first[2]), first[2].shape[1], second[2].shape[2]))
    middle = np.block(
        [
            [first[2], corner],
            [np.zeros_like(second[2], shape=(*second[2].shape[:2], first[2].shape[2])), second[2]],
        ]
    )
    wide = [np.concatenate([first[n], second[n]], axis=2) for n in (0, 1, 3)]
    last = np.concatenate([first[4], second[4]], axis=1), first[5] + second[5]
    return [*wide[:2], middle, wide[2], *map(_by_task, last)]


def _by_task(outputs: np.ndarray) -> np.ndarray:
    """Add the last output, which all tasks share, to each task's own output."""
    return outputs[..., :-1] + outputs[..., -1:]


def _initial_layers(members: int, widths: list[int], random: np.random.Generator) -> Layers:
    layers = []
    for size, width in pairwise(widths):
        layers += [random.uniform(-1, 1, (members, size, width)) / size**0.5]
        layers += [np.zeros((members, 1, width))]
    return [layer.astype(np.float32) for layer in layers]


def _sampled_rows(
    pool: np.ndarray, probability: np.ndarray, size: int, random: np.random.Generator
) -> np.ndarray:
    """Sample rows in proportion to `probability`, by systematic sampling to minimise repeats."""
    pool = random.permutation(pool)
    edges = probability[pool].cumsum()
    places = (np.arange(size) + random.random()) * (edges[-1] / size)
    return random.permutation(pool[edges[:-1].searchsorted(places)])


def _forward(layers: Layers, inputs: np.ndarray) -> list[np.ndarray]:
    first = np.maximum(inputs @ layers[0] + layers[1], 0)
    second = np.maximum(first @ layers[2] + layers[3], 0)
    return [first, second, _by_task(second @ layers[4] + layers[5])]


def _gradients(
    layers: Layers, inputs: np.ndarray, offsets: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> Layers:
    first, second, odds = _forward(layers, inputs)
    of_odds = (expit(odds + offsets) - labels) * weights / BATCH
    of_last = np.concatenate([of_odds, of_odds.sum(axis=2, keepdims=True)], axis=2)
    of_second = of_last @ layers[4].mT * (second > 0)
    of_first = of_second @ layers[2].mT * (first > 0)
    pairs = [(inputs, of_first), (first, of_second), (second, of_last)]
    return [g for given, error in pairs for g in (given.mT @ error, error.sum(1, keepdims=True))]
