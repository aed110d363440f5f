"""Train the site network on eight modifications at once, with torch.

Each task is told its protein's share of sites, as an offset, so the network learns which lysines
of a protein are reported and not how deep each study went. A linear term then stands in for the
offset. Three small networks train side by side, and their mean is stored as one.
"""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from scipy.linalg import block_diag
from scipy.special import expit
from site_data import MODIFICATIONS, SUCCINYLATION, cached, lysines, proteins, site_table
from sklearn.base import clone
from torch import Tensor, nn
from torch.nn import functional as F

import succpred as sp
from succpred.classifiers import NetworkClassifier, best_expected_mcc
from succpred.classifiers._network import INPUT_STEP
from succpred.sites import TrainingSet, as_sites

PEPTIDE_FLANK = 15
BATCH = 512
_KNOTS = [0.03, 0.12, 0.35, 0.7, 0.92]  # quantiles
_PASS_THROUGH = 16  # a bias that keeps the linear term's unit above zero


@dataclass(frozen=True)
class Settings:
    members: int = 3
    hidden: tuple[int, int] = (64, 32)
    epochs: int = 7
    tasks: tuple[str, ...] = tuple(MODIFICATIONS)
    offsets: bool = True
    succinylation_weight: float = 1.5
    negatives: float = 0.3  # the share of other tasks' unreported lysines that an epoch draws


class Members(nn.Module):
    """Separate networks on the same inputs. A task's output is its own plus a shared one."""

    def __init__(self, n_inputs: int, settings: Settings) -> None:
        super().__init__()
        (wide, narrow), count = settings.hidden, settings.members
        self.first = nn.Linear(n_inputs, count * wide)
        self.second = nn.ModuleList(nn.Linear(wide, narrow) for _ in range(count))
        self.last = nn.ModuleList(nn.Linear(narrow, len(MODIFICATIONS) + 1) for _ in range(count))

    def forward(self, inputs: Tensor) -> Tensor:
        state = F.dropout(F.relu(self.first(inputs)), 0.05, self.training)
        members = zip(state.chunk(len(self.last), 1), self.second, self.last, strict=True)
        outputs = torch.stack([last(F.relu(second(own))) for own, second, last in members])
        return outputs[..., :-1] + outputs[..., -1:]

    @torch.no_grad()
    def layers(self, task: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return the weights and biases of the members' mean for one task."""
        count = len(self.last)
        weights = [
            self.first.weight.T,
            torch.block_diag(*(layer.weight.T for layer in self.second)),
            torch.cat([layer.weight[task] + layer.weight[-1] for layer in self.last])[:, None]
            / count,
        ]
        biases = [
            self.first.bias,
            torch.cat([layer.bias for layer in self.second]),
            sum(layer.bias[task] + layer.bias[-1] for layer in self.last)[None] / count,
        ]
        return [w.detach().numpy() for w in weights], [b.detach().numpy() for b in biases]


def modified_lysines() -> pd.DataFrame:
    """Return every lysine of the proteins with any site, but for the test proteins."""
    table = lysines()
    is_modified = table[MODIFICATIONS].any(axis=1).groupby(table["owner"]).transform("any")
    return table[is_modified & ~proteins()["is_test"].to_numpy()[table["owner"]]]


def model_input(rows: pd.DataFrame, kind: str) -> pd.DataFrame:
    X = site_table(rows)
    if kind == "protein":
        return X
    return X[["protein"]].assign(peptide=as_sites(X).peptides(PEPTIDE_FLANK))


@cached
def network_inputs(kind: str) -> tuple[object, NetworkClassifier, np.ndarray]:
    """Return a model's fitted encoders, its scaling, and every lysine's inputs in whole steps."""
    rows = modified_lysines()
    encoders = [sp.TrypticContext(), sp.PeptideComposition(), sp.WindowProperties()]
    encoders += [sp.OneHotWindow(2), sp.ProteinComposition(), sp.ProteinSize()]
    model = sp.make_succpred(encoders=encoders, classifier=NetworkClassifier((193, 97)))
    sample = model[:-1].fit_transform(model_input(rows.iloc[::20], kind))
    network = NetworkClassifier((193, 97)).fit_scaling(sample)
    parts = (rows.iloc[start : start + 50_000] for start in range(0, len(rows), 50_000))
    scaled = (network.scaled(model[:-1].transform(model_input(p, kind))) for p in parts)
    steps = [(inputs / INPUT_STEP).clip(-127, 127).astype(np.int8) for inputs in scaled]
    return model, network, np.vstack(steps)


def taught(
    hidden: np.ndarray | None = None, hidden_succinylation: np.ndarray | None = None
) -> np.ndarray:
    """Tell which lysines teach which task: those of its proteins, less some hidden proteins."""
    rows = modified_lysines()
    mask = rows.groupby("owner")[MODIFICATIONS].transform("any").to_numpy(copy=True)
    mask[_overlapping_test()] = False
    if hidden is not None:
        mask[hidden[rows["owner"]]] = False
    if hidden_succinylation is not None:
        mask[hidden_succinylation[rows["owner"]], 0] = False
    return mask


@cached
def trained_members(kind: str, mask: np.ndarray, settings: Settings) -> Members:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    random, rows = np.random.default_rng(0), modified_lysines()
    inputs = torch.from_numpy(network_inputs(kind)[2])
    labels, mask = rows[MODIFICATIONS].to_numpy(), mask & np.isin(MODIFICATIONS, settings.tasks)
    by_protein = rows.groupby("owner")[MODIFICATIONS]
    found, size = by_protein.transform("sum").to_numpy(), by_protein.transform("size").to_numpy()
    offsets = np.log((found + 0.5) / (size[:, None] - found + 0.5))
    offsets = offsets if settings.offsets else np.full_like(offsets, -2)
    chance = np.where((labels & mask).any(axis=1) | mask[:, 0], 1, settings.negatives)
    weights = mask / chance[:, None]
    weights[:, 0] *= settings.succinylation_weight
    labels, offsets, weights = (
        torch.tensor(a, dtype=torch.float32) for a in (labels, offsets, weights)
    )

    used = np.flatnonzero(mask.any(axis=1))
    draws = [used[random.random(len(used)) < chance[used]] for _ in range(settings.epochs)]
    batches = torch.from_numpy(np.concatenate([*map(random.permutation, draws)])).split(BATCH)
    members = Members(inputs.shape[1], settings)
    optimiser = torch.optim.AdamW(members.parameters(), weight_decay=0.15, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, len(batches), pct_start=0.1)
    for batch in batches:
        odds = members(inputs[batch] * INPUT_STEP) + offsets[batch]
        loss = F.binary_cross_entropy_with_logits(
            odds, labels[batch].expand_as(odds), weights[batch]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return members.eval()


def site_model(
    mask: np.ndarray,
    modification: str = SUCCINYLATION,
    kind: str = "protein",
    settings: Settings = Settings(),
) -> object:
    """Return a fitted Pipeline for one modification, trained on the lysines that `mask` allows."""
    members, task = trained_members(kind, mask, settings), MODIFICATIONS.index(modification)
    model, network, inputs = network_inputs(kind)
    rows, inputs = modified_lysines()[mask[:, task]], inputs[mask[:, task]] * np.float32(INPUT_STEP)
    with torch.no_grad():
        parts = [members(part).mean(0)[:, task] for part in torch.from_numpy(inputs).split(8192)]
    within = torch.cat(parts).numpy()

    # A window must tell its protein's share of sites as best it can. The share falls steeply with
    # a protein's size, so that part of the line may bend.
    names = pd.Index(model["features"].get_feature_names_out())
    read = names.str.contains("__protein_") | (kind == "peptide")
    bent = np.flatnonzero(names.str.endswith(("protein_length", "protein_lysines")))
    knots = np.quantile(inputs[:, bent], _KNOTS, axis=0).T.ravel().astype(np.float32)
    bent = bent.repeat(len(_KNOTS))
    bends = np.maximum(inputs[:, bent] - knots, 0)
    design = np.column_stack([inputs[:, read], bends])
    penalty = np.repeat([1200, 12], [read.sum(), len(bent)])
    line, intercept = _logistic(design, rows[modification].to_numpy(), within, penalty)

    # The term becomes further units: one for its straight part, one a bend, and one for their sum.
    straight = np.zeros(len(names))
    straight[read] = line[: read.sum()]
    (first, second, last), biases = members.layers(task)
    weights = [
        np.column_stack([first, straight, np.eye(len(names))[:, bent]]),
        block_diag(second, np.append(1, line[read.sum() :])[:, None]),
        np.vstack([last, [1]]),
    ]
    biases = [
        np.concatenate([biases[0], [_PASS_THROUGH], -knots]),
        np.append(biases[1], [0]),
        biases[2] + intercept - _PASS_THROUGH,
    ]

    X = model_input(rows, kind)
    model, network = copy.deepcopy((model, network))
    network.set_params(hidden=tuple(len(bias) for bias in biases[:2]))
    network.set_layers(weights, biases, model[:-1].transform(X.iloc[::20]))
    model["sites"].set_params(modification=modification)
    # The other modifications' hashes would take 4 MB.
    model["sites"].training_ = TrainingSet(as_sites(X)) if task == 0 else None
    model[-1].set_params(estimator=clone(network))
    return finished(model, network, expit(within + design @ line + intercept))


def finished(model: object, classifier: object, probability: np.ndarray) -> object:
    """End a Pipeline in a classifier that is calibrated already, and set its threshold."""
    names = model["features"].get_feature_names_out()
    vars(model[-1]).update(
        estimator_=classifier,
        slope_=1.0,
        intercept_=0.0,
        threshold_=best_expected_mcc(probability.astype(float)),
        classes_=np.array([0, 1]),
        n_features_in_=len(names),
        feature_names_in_=names,
    )
    return model


@cached
def _overlapping_test() -> np.ndarray:
    """Mark the proteins that share a window with a test protein, as a remote isoform can."""
    rows, test = modified_lysines(), as_sites(sp.datasets.fetch_hasan("test").data)
    is_shared = TrainingSet(test).holds(as_sites(site_table(rows)))
    return rows["owner"].isin(rows["owner"][is_shared]).to_numpy()


def _logistic(
    inputs: np.ndarray, y: np.ndarray, offset: np.ndarray, penalty: np.ndarray
) -> tuple[np.ndarray, float]:
    """Fit a ridge logistic regression on top of an offset, by Newton's method."""
    design = np.column_stack([inputs, np.ones(len(y), np.float32)])
    penalty = np.append(penalty, [0])
    line = np.append(np.zeros(inputs.shape[1]), np.log(y.mean() / np.exp(offset).mean()))
    for _ in range(7):
        chance = expit(design @ line.astype(np.float32) + offset)
        curvature = design.T * (chance * (1 - chance)) @ design + np.diag(penalty)
        line += np.linalg.solve(curvature, design.T @ (y - chance) - penalty * line)
    return line[:-1], float(line[-1])
