"""A PyTorch version of succpred's NumPy network for per-residue tracks, and its training loop."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from succpred.profiles._network import ANGLES, ASA_UNIT, OUTPUTS, PSSM_UNIT

WEIGHTS = Path(__file__).parents[2] / "succpred/weights"
N_OUTPUTS = max(columns.stop for columns in OUTPUTS.values())
LOSS_WEIGHTS = {"pssm": 1, "frequency": 1, "ss3": 1.5, "asa": 1, "disorder": 1}
CROP = 512
BATCH_RESIDUES = 4096

Example = tuple[Tensor, Tensor]  # inputs and targets, a row per residue; NaN: no label


class TrackNetwork(nn.Module):
    def __init__(self, n_inputs: int, width: int, dilations: list[int], dropout: float) -> None:
        super().__init__()
        self.dilations, self.dropout = dilations, dropout
        self.first = nn.Linear(n_inputs, width)
        self.local = nn.ModuleList(nn.Linear(3 * width, width) for _ in dilations)
        self.whole = nn.ModuleList(nn.Linear(width, width) for _ in dilations)
        self.mix = nn.ModuleList(nn.Linear(width, width) for _ in dilations)
        self.last = nn.Linear(width, N_OUTPUTS)

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        state = self.first(inputs)
        length, width = state.shape[1:]
        share = (present / present.sum(1, keepdim=True)).transpose(1, 2)
        for block, dilation in enumerate(self.dilations):
            centre = F.layer_norm(state, [width]) * present
            padded = F.pad(centre, (0, 0, dilation, dilation))
            taps = torch.cat([padded[:, :length], centre, padded[:, 2 * dilation :]], dim=2)
            update = F.relu(self.local[block](taps) + self.whole[block](share @ centre))
            # One dropout mask per protein: one per residue would take longer than the layer.
            kept = F.dropout(torch.ones_like(update[:, :1]), self.dropout, self.training)
            state = state + self.mix[block](update * kept)
        return self.last(F.layer_norm(state, [width]))

    def save(self, name: str) -> None:
        arrays = {key: value.half().numpy() for key, value in self.state_dict().items()}
        np.savez_compressed(WEIGHTS / f"{name}.npz", dilations=self.dilations, **arrays)


def targets(length: int, tracks: dict[str, np.ndarray]) -> Tensor:
    table = np.full((length, N_OUTPUTS), np.nan, dtype=np.float32)
    for track, values in tracks.items():
        if track in ANGLES:
            values = np.column_stack([np.sin(np.radians(values)), np.cos(np.radians(values))])
        unit = {"pssm": PSSM_UNIT, "asa": ASA_UNIT}.get(track, 1)
        table[:, OUTPUTS[track]] = values.reshape(length, -1) / unit
    return torch.from_numpy(table)


def loss(outputs: Tensor, labels: Tensor) -> Tensor:
    total = outputs.new_zeros(())
    for track, columns in OUTPUTS.items():
        known = ~labels[:, columns.start].isnan()
        got, wanted = outputs[:, columns][known], labels[:, columns][known]
        if track in ("frequency", "ss3"):
            term = F.cross_entropy(got, wanted, reduction="sum")
        elif track == "disorder":
            term = F.binary_cross_entropy_with_logits(got, wanted, reduction="sum")
        else:
            term = F.mse_loss(got, wanted, reduction="sum") / got.shape[1]
        total = total + LOSS_WEIGHTS.get(track, 0.5) * term
    return total / BATCH_RESIDUES


def batches(examples: list[Example], rng: np.random.Generator) -> Iterator[list[Example]]:
    """Yield batches of random crops of similar length, so that they need little padding."""
    crops = []
    for inputs, labels in examples:
        start = rng.integers(max(len(inputs) - CROP, 0) + 1)
        crops.append((inputs[start : start + CROP], labels[start : start + CROP]))
    crops.sort(key=lambda crop: -len(crop[0]) * rng.uniform(0.97, 1.03))
    while crops:
        size = BATCH_RESIDUES // len(crops[0][0])
        yield crops[:size]
        crops = crops[size:]


def train(network: TrackNetwork, examples: list[Example], epochs: int, rate: float) -> None:
    rng = np.random.default_rng(0)
    # Muon on the hidden layers needs about half the steps that AdamW does.
    hidden = [layer.weight for layer in (*network.local, *network.mix)]
    others = [p for p in network.parameters() if not any(p is q for q in hidden)]
    optimisers = [
        torch.optim.Muon(hidden, rate, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0.01),
    ]
    for epoch in range(epochs):
        began, losses, plan = time.time(), [], list(batches(examples, rng))
        for step, chosen in enumerate(rng.permutation(len(plan))):
            done = (epoch + step / len(plan)) / epochs
            inputs, labels = zip(*plan[chosen], strict=True)
            present = [torch.ones(len(rows), 1, dtype=torch.bfloat16) for rows in inputs]
            present = nn.utils.rnn.pad_sequence(present, batch_first=True)
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(nn.utils.rnn.pad_sequence(inputs, batch_first=True), present)
            error = loss(outputs[present[..., 0] > 0].float(), torch.cat(labels))
            error.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * min(done / 0.02 + 0.01, 1 - done)
                optimiser.step()
                optimiser.zero_grad()
            losses.append(error.item())
        print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}, {time.time() - began:.0f} s")
