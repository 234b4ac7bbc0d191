"""Trains a small CTC model in PyTorch, and logs it for Latticework.

usage: python train_pytorch.py DATA RUN [EPOCHS]
DATA holds WAV files of 16 kHz and 16 bits, each with its transcript in a .txt file beside it.
"""

import random
import sys
import wave
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from latticework_log import Run

data, folder, epochs = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else 20
torch.manual_seed(1)
random.seed(1)


def spectrogram(path: Path) -> torch.Tensor:
    """[frames, 161], a frame every 10 ms."""
    with wave.open(str(path)) as file:
        samples = torch.tensor(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768).float()
    logs = (torch.stft(samples, 320, 160, window=torch.hann_window(320), return_complex=True).abs() + 0.01).log().T
    return (logs - logs.mean()) / logs.std()


paths = sorted(data.rglob("*.wav"))
features = {path: spectrogram(path) for path in paths}
texts = {path: "|".join(path.with_suffix(".txt").read_text().lower().split()) for path in paths}
tokens = ["<blk>", *sorted(set("|".join(texts.values())))]

model = nn.Sequential(
    nn.Conv1d(161, 64, 5, stride=2, padding=2),
    nn.ReLU(),
    nn.Conv1d(64, 64, 9, padding=4),
    nn.ReLU(),
    nn.Conv1d(64, len(tokens), 1),
)
optimizer = torch.optim.Adam(model.parameters(), 3e-3)

step = 0
with Run(folder, tokens=tokens, blank=0, frame_seconds=0.02, epochs=epochs) as run:
    for epoch in range(1, epochs + 1):
        random.shuffle(paths)
        for first in range(0, len(paths), 4):
            batch = paths[first : first + 4]
            targets = [torch.tensor([tokens.index(letter) for letter in texts[path]]) for path in batch]
            frames = [(len(features[path]) + 1) // 2 for path in batch]
            inputs = pad_sequence([features[path] for path in batch], batch_first=True)
            logits = model(inputs.transpose(1, 2)).transpose(1, 2)
            log_probs, lengths = logits.log_softmax(-1).transpose(0, 1), [len(target) for target in targets]
            losses = nn.functional.ctc_loss(
                log_probs, torch.cat(targets), frames, lengths, reduction="none", zero_infinity=True
            )
            optimizer.zero_grad()
            losses.mean().backward()
            optimizer.step()

            step += 1
            keys = [path.relative_to(data).with_suffix("").as_posix() for path in batch]
            run.log(
                epoch=epoch,
                step=step,
                keys=keys,
                losses=losses,
                frames=frames,
                targets=targets,
                logits=logits,
                audio=batch,
            )
