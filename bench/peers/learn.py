"""Times scikit-learn and PyTorch on the rows that bench/groups/learn.ts saved. Usage: learn.py KIND FILE ROWS EPOCHS"""
import json
import sys
import time

import numpy as np

kind, file, count, epochs = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
table = np.fromfile(file, np.float32).reshape(2 * count, -1)
rows, classes = np.ascontiguousarray(table[:, 1:]), table[:, 0].astype(int)


def fit_table():
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.svm import SVC

    model = SVC(gamma="auto", cache_size=256) if kind == "svm" else RandomForestClassifier(random_state=1)
    return lambda: model.fit(rows[:count], classes[:count]).predict


def fit_cnn():
    import torch
    from torch import nn

    torch.set_num_threads(1)
    torch.manual_seed(1)
    waves = torch.from_numpy(rows).view(2 * count, -1, 19).transpose(1, 2).contiguous()
    targets = torch.from_numpy(classes).float()

    def fit():
        network = nn.Sequential(nn.Conv1d(19, 16, 8, 2), nn.LeakyReLU(0.1), nn.Conv1d(16, 16, 4, 2), nn.LeakyReLU(0.1),
                                nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(16, 1), nn.Flatten(0))
        for weights in network.parameters():
            nn.init.kaiming_normal_(weights, nonlinearity="linear") if weights.dim() > 1 else nn.init.zeros_(weights)
        optimiser = torch.optim.AdamW(network.parameters(), 0.004, weight_decay=1, fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, epochs)
        for _ in range(epochs):
            for batch in torch.randperm(count).split(32):
                optimiser.zero_grad()
                nn.functional.binary_cross_entropy_with_logits(network(waves[batch]), targets[batch]).backward()
                optimiser.step()
            schedule.step()
        return lambda _: (network(waves[count:]) > 0).numpy()

    return fit


fit = fit_cnn() if kind == "cnn" else fit_table()
times = []
while len(times) < 3 and sum(times) < 4000:
    began = time.perf_counter()
    predict = fit()
    times.append(1000 * (time.perf_counter() - began))
print(json.dumps({"fitMs": min(times), "accuracy": float(np.mean(predict(rows[count:]) == classes[count:]))}))
