"""A small convolutional network over a window of ESM-2's embeddings, cross-validated by protein.

python examples/embedding_cnn.py [N_PROTEINS] [N_FOLDS]

It needs the `esm` extra and skorch, and downloads ESM-2 8M and the hasan training set.
"""

import sys

import torch
from sklearn.preprocessing import StandardScaler
from skorch import NeuralNetClassifier
from torch import nn

import succpred as sp

MODEL, WIDTH, FLANK = "facebook/esm2_t6_8M_UR50D", 320, 7
N_PROTEINS = int(sys.argv[1]) if sys.argv[1:] else 400
N_FOLDS = int(sys.argv[2]) if sys.argv[2:] else 3


class WindowCNN(nn.Module):
    def __init__(self, channels: int = 16) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Dropout(0.3),
            nn.Conv1d(WIDTH, channels, kernel_size=3, padding="same"),
            nn.ReLU(),
            nn.Flatten(),
            nn.Dropout(0.3),
            nn.Linear(channels * (2 * FLANK + 1), 2),
        )

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.layers(rows.reshape(len(rows), -1, WIDTH).transpose(1, 2))


X, y = sp.datasets.fetch_hasan("train", return_X_y=True)
rows = X["protein"].isin(X["protein"].drop_duplicates().sample(N_PROTEINS, random_state=0))
X, y = X[rows], y[rows]

torch.manual_seed(0)
network = NeuralNetClassifier(
    WindowCNN,
    criterion=nn.CrossEntropyLoss,
    criterion__weight=torch.tensor([1.0, 10.0]),  # about one lysine in ten is a site
    optimizer=torch.optim.AdamW,
    lr=0.0003,
    max_epochs=4,
    iterator_train__shuffle=True,
    train_split=None,  # skorch would split by site
    verbose=0,
)
model = sp.make_site_pipeline(sp.ESM2Embedding(MODEL, flank=FLANK), StandardScaler(), network)
result = sp.evaluate({"CNN": model}, X, y, cv=N_FOLDS)
print(result)
