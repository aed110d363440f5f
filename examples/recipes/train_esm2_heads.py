"""Train the heads of `ESM2Profiles` on frozen embeddings. Needs the esm extra and MMseqs2."""

import random

import torch
from track_data import training_sets
from track_training import CROP, TrackNetwork, targets, train

from succpred.profiles import DEFAULT_MODEL, language_model

# How many proteins to sample from each training set, since computing the embeddings is slow.
PROTEINS = {"chains": 1700, "netsurfp": 700, "pssms": 500, "caid1": 600}

random.seed(0)
torch.manual_seed(0)
model = language_model(DEFAULT_MODEL, "cpu")
for weight in model.encoder.parameters():  # not the buffers: rotary angles need float32
    weight.data = weight.data.bfloat16()

examples = []
for name, profiles in training_sets().items():
    short = [profile for profile in profiles if len(profile.sequence) <= 1.5 * CROP]
    sample = random.sample(short, min(len(short), PROTEINS.get(name, 0)))
    for sequence, tracks, _ in sample:
        inputs = torch.from_numpy(model.embed(sequence)).bfloat16()
        examples.append((inputs, targets(len(sequence), tracks)))
    print(name, len(sample), "proteins")

heads = TrackNetwork(model.width, width=128, dilations=[1, 2, 4], dropout=0.25)
train(heads, examples, epochs=6, rate=2e-3)
heads.save("esm2_heads")
print("The digest that PinnedESM2Profiles must hold:", model.digest)
