"""Measures what latticework_log.py adds to a training step, on the GPU if there is one.

usage: PYTHONPATH=resources/python python e2e/python/log_cost.py [--layers N] [--utterances N] [--steps N]
A step is a transformer of width 512 on utterances of 375 frames, with 500 classes and 80 labels each.
"""

import argparse
import tempfile
import time

import torch
from torch import nn

from latticework_log import Run

parser = argparse.ArgumentParser()
for name, default in {"layers": 12, "utterances": 32, "steps": 120}.items():
    parser.add_argument(f"--{name}", type=int, default=default)
layers, utterances, steps = vars(parser.parse_args()).values()
frames, width, classes, labels, warm_up = 375, 512, 500, 80, 10
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(width, 8, batch_first=True), layers)
model = nn.Sequential(encoder, nn.Linear(width, classes)).to(device)
optimizer = torch.optim.Adam(model.parameters(), 1e-5)
inputs = torch.randn(utterances, frames, width, device=device)
lengths, target_lengths = torch.full((utterances,), frames), torch.full((utterances,), labels)

training = logging = 0.0
with tempfile.TemporaryDirectory() as folder, Run(folder, [str(name) for name in range(classes)], 0, 0.04) as run:
    for step in range(1, warm_up + steps + 1):
        began = time.perf_counter()
        targets = torch.randint(1, classes, (utterances, labels)).to(device)
        logits = model(inputs)
        losses = nn.functional.ctc_loss(
            logits.log_softmax(-1).transpose(0, 1), targets, lengths, target_lengths, 0, "none"
        )
        optimizer.zero_grad()
        losses.mean().backward()
        optimizer.step()
        if device.type == "cuda":
            torch.cuda.synchronize()
        trained = time.perf_counter()
        keys = [f"u{step}-{index}" for index in range(utterances)]
        run.log(
            epoch=1, step=step, keys=keys, losses=losses, frames=lengths, targets=targets, logits=logits, audio=keys
        )
        if step > warm_up:
            training += trained - began
            logging += time.perf_counter() - trained
print(f"{1000 * training / steps:.1f} ms a step, {1000 * logging / steps:.2f} ms of logging: {logging / training:.2%}")
