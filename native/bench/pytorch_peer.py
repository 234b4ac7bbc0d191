"""pytorch_peer.py cuda|cpu: main.cpp's work in PyTorch, on the same numbers, printed the same way."""

import json
import statistics
import sys
import time

import torch
from torch.nn import functional

DEVICE = sys.argv[1]
# Both sides compute in plain float32.
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False


def bits_of(seed: int, count: int) -> torch.Tensor:
    mask = 0xFFFFFFFF
    bits = (torch.arange(count) + seed * 0x9E3779B9) & mask
    bits = ((bits ^ (bits >> 16)) * 0x7FEB352D) & mask
    bits = ((bits ^ (bits >> 15)) * 0x846CA68B) & mask
    return bits ^ (bits >> 16)


def labels_of(count: int, classes: int) -> torch.Tensor:
    return 1 + bits_of(0, count) % (classes - 1)


class Workbench:
    def __init__(self) -> None:
        self.seed = 0

    def random(self, rows: int, cols: int, spread: float) -> torch.Tensor:
        self.seed += 1
        values = (bits_of(self.seed, rows * cols).double() / 2**31 - 1) * spread
        return values.float().view(rows, cols).to(DEVICE)

    def set_affine(self, weight: torch.Tensor, bias: torch.Tensor) -> None:
        outputs, inputs = weight.shape
        weight.data.copy_(self.random(inputs, outputs, inputs**-0.5).T)
        bias.data.copy_(self.random(1, outputs, 0.1)[0])

    def dense(self, inputs: int, outputs: int) -> torch.nn.Linear:
        layer = torch.nn.Linear(inputs, outputs, device=DEVICE)
        self.set_affine(layer.weight, layer.bias)
        return layer


def measure(name: str, variant: str, run) -> None:
    def finished_run() -> float:
        loss = run().item()
        if DEVICE == "cuda":
            torch.cuda.synchronize()
        return loss

    loss = [finished_run() for _ in range(3)][-1]
    seconds = []
    began = time.perf_counter()
    while len(seconds) < 5 or time.perf_counter() - began < 1:
        start = time.perf_counter()
        finished_run()
        seconds.append(time.perf_counter() - start)
    device = f"PyTorch {torch.__version__}{variant}"
    print(json.dumps({"name": name, "device": device, "seconds": statistics.median(seconds), "loss": loss}), flush=True)


def ctc_losses(utterances: int, frames: int, classes: int, labels: int) -> dict:
    """PyTorch picks cuDNN's CTC when the targets are int32 and on the host, and its own otherwise."""
    targets = labels_of(utterances * labels, classes)
    lengths = [torch.full((utterances,), count, dtype=torch.int32) for count in (frames, labels)]
    variants = {"": targets.to(DEVICE), **({", cuDNN CTC": targets.int()} if DEVICE == "cuda" else {})}
    return {
        variant: lambda logits, given=given: functional.ctc_loss(logits.log_softmax(2), given, *lengths, reduction="sum")
        for variant, given in variants.items()
    }


def ctc(utterances: int, frames: int, classes: int, labels: int) -> None:
    logits = Workbench().random(frames * utterances, classes, 2).view(frames, utterances, classes).requires_grad_()
    for variant, loss_of in ctc_losses(utterances, frames, classes, labels).items():

        def run() -> torch.Tensor:
            loss = loss_of(logits)
            torch.autograd.grad(loss, logits)
            return loss

        measure(f"CTC {utterances}x{frames}x{classes}, {labels} labels", variant, run)


def training_step(optimizer: torch.optim.Optimizer, loss_of):
    def run() -> torch.Tensor:
        optimizer.zero_grad()
        loss = loss_of()
        loss.backward()
        optimizer.step()
        return loss

    return run


def cross_entropy_step() -> None:
    bench = Workbench()
    features = bench.random(256, 143, 1)
    hidden = [module for inputs in (143, 512, 512) for module in (bench.dense(inputs, 512), torch.nn.Sigmoid())]
    network = torch.nn.Sequential(*hidden, bench.dense(512, 344))
    labels = labels_of(256, 344).to(DEVICE)
    optimizer = torch.optim.SGD(network.parameters(), lr=0.01 / 256, momentum=0.9)
    run = training_step(optimizer, lambda: functional.cross_entropy(network(features), labels, reduction="sum"))
    measure("DNN step, cross entropy", "", run)


def lstm_step(variant: str, loss_of) -> None:
    bench = Workbench()
    features = bench.random(300 * 16, 40, 1).view(300, 16, 40)
    lstm = torch.nn.LSTM(40, 256, num_layers=3, bidirectional=True, device=DEVICE)
    trained = []
    for input_weights, recurrent_weights, bias, second_bias in lstm.all_weights:
        bench.set_affine(input_weights, bias)
        recurrent_weights.data.copy_(bench.random(256, 1024, 256**-0.5).T)
        second_bias.data.zero_()
        trained += [input_weights, recurrent_weights, bias]
    output = bench.dense(512, 32)
    optimizer = torch.optim.Adam([*trained, *output.parameters()], lr=1e-3, fused=DEVICE == "cuda")
    measure("BLSTM step, CTC", variant, training_step(optimizer, lambda: loss_of(output(lstm(features)[0]))))


ctc(32, 500, 32, 150)
ctc(32, 400, 500, 80)
ctc(16, 150, 5000, 20)
cross_entropy_step()
for ctc_variant in ctc_losses(16, 300, 32, 60).items():
    lstm_step(*ctc_variant)
