"""Training small networks side by side, each on its own rows, with NumPy."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from succpred.runtime import progress

Layers = list[np.ndarray]  # weights and biases in turn, each with a first axis of members

BATCH = 512
LEARNING_RATE = 4e-3
DECAY = 4e-4  # of the weights, at each step
# Few rows start under a stronger decay that fades, so the stopping point also chooses its strength.
FIRST_DECAY, FADING = 0.8, 0.9  # in an epoch
NEGATIVES = 0.35  # the share of the rows with no positive label that an epoch draws
MIN_STEPS = 10  # in an epoch, however few the rows
PATIENCE = 2  # epochs


@dataclass(frozen=True)
class Lessons:
    """Training rows. A member never learns from those whose `fold` is its number."""

    inputs: np.ndarray  # whole multiples of `step`
    step: float
    fold: np.ndarray
    labels: np.ndarray  # a column for each task, as the next two have
    weights: np.ndarray
    offsets: np.ndarray  # log-odds that the network adds to

    def held_out_odds(self, layers: Layers) -> np.ndarray:
        """Score each row, less its offset, with the member that never saw it."""
        odds = np.empty_like(self.offsets)
        for member in range(len(layers[0])):
            own, held = [layer[member] for layer in layers], np.flatnonzero(self.fold == member)
            for rows in np.split(held, range(2048, len(held), 2048)):
                odds[rows] = _forward(own, self.inputs[rows] * np.float32(self.step))[-1]
        return odds


def trained_layers(
    lessons: Lessons, hidden: tuple[int, ...], max_epochs: int, random: np.random.Generator
) -> Layers:
    """Train by AdamW, and return the running mean of the weights where it did best on new rows."""
    labels, weights, members = lessons.labels, lessons.weights, lessons.fold.max() + 1
    layers = _initial_layers(
        members, [lessons.inputs.shape[1], *hidden, labels.shape[1] + 1], random
    )
    expected = (weights * expit(lessons.offsets)).sum(axis=0)
    layers[-1][..., :-1] = np.log(((weights * labels).sum(axis=0) + 1e-3) / (expected + 1e-3))
    moment, square = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    mean, best, losses, count = [layer.copy() for layer in layers], layers, [], 0
    chance = np.where((labels * weights).any(axis=1), 1, NEGATIVES)
    drawn_weights = (weights / (chance[:, None] * weights.sum(axis=1).mean())).astype(np.float32)
    pools = [np.flatnonzero(lessons.fold != member) for member in range(members)]
    n_steps = max(int(chance.sum() * (members - 1) / members / BATCH), MIN_STEPS)
    for epoch in progress(range(max_epochs), "Training the network"):
        decay = max(DECAY, FIRST_DECAY * FADING**epoch / n_steps)
        draws = np.array([_drawn(pool, chance, n_steps * BATCH, random) for pool in pools])
        for rows in np.split(draws, n_steps, axis=1):
            inputs, count = lessons.inputs[rows] * np.float32(lessons.step), count + 1
            slopes = _gradients(
                layers, inputs, lessons.offsets[rows], labels[rows], drawn_weights[rows]
            )
            rate = LEARNING_RATE * (1 - 0.999**count) ** 0.5 / (1 - 0.9**count)
            for layer, slope, first, second, kept in zip(
                layers, slopes, moment, square, mean, strict=True
            ):
                first += 0.1 * (slope - first)
                second += 0.001 * (slope * slope - second) + 1e-20  # never so small that it is slow
                layer *= 1 - decay * (layer.shape[1] > 1)  # but for the biases
                layer -= rate * first / (np.sqrt(second) + 1e-8)
                kept += (layer - kept) / min(count, n_steps)
        odds = lessons.held_out_odds(mean) + lessons.offsets
        losses.append((weights * (np.logaddexp(0, odds) - labels * odds)).sum())
        if np.argmin(losses) == epoch:
            best = [layer.copy() for layer in mean]
        elif decay == DECAY and np.argmin(losses) <= epoch - PATIENCE:
            break
    return best


def added(first: Layers, second: Layers) -> Layers:
    """Make one network, with an output for each task, of the sum of two."""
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
    """A task's output is its own plus the last, which all share."""
    return outputs[..., :-1] + outputs[..., -1:]


def _initial_layers(members: int, widths: list[int], random: np.random.Generator) -> Layers:
    layers = []
    for size, width in pairwise(widths):
        layers += [random.uniform(-1, 1, (members, size, width)) / size**0.5]
        layers += [np.zeros((members, 1, width))]
    return [layer.astype(np.float32) for layer in layers]


def _drawn(
    pool: np.ndarray, chance: np.ndarray, size: int, random: np.random.Generator
) -> np.ndarray:
    """Draw rows evenly, so that none comes twice before its turn."""
    pool = random.permutation(pool)
    edges = chance[pool].cumsum()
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
