"""PyTorch's side of each comparison, written as its users would write it. Prints one JSON object.

torch_side.py ctc INPUT GRADIENT.npy
torch_side.py products SHAPES
torch_side.py dnn|blstm CHECKPOINT MINIBATCHES RATE
"""

import functools
import itertools
import json
import statistics
import sys
import time

import numpy
import torch
from torch.nn import functional


def read_safetensors(file: str) -> dict[str, torch.Tensor]:
    with open(file, "rb") as stream:
        header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
        body = stream.read()
    return {
        name: torch.from_numpy(numpy.frombuffer(memoryview(body)[slice(*entry["data_offsets"])], "<f4").copy())
        .view(entry["shape"])
        .clone()
        for name, entry in header.items()
        if entry.get("dtype") == "F32"
    }


def ctc_loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Logits are [frames, utterances, classes], and the last class is the blank."""
    frames, utterances, classes = logits.shape
    lengths = [torch.full((utterances,), count) for count in (frames, len(targets) // utterances)]
    return functional.ctc_loss(logits.log_softmax(2), targets, *lengths, blank=classes - 1, reduction="sum")


def time_ctc(input_file: str, gradient_file: str) -> dict:
    given = read_safetensors(input_file)
    logits, targets = given["logits"].requires_grad_(), given["targets"].long()
    seconds = []
    for _ in range(8):
        start = time.perf_counter()
        loss = ctc_loss(logits, targets)
        (gradient,) = torch.autograd.grad(loss, logits)
        seconds.append(time.perf_counter() - start)
    numpy.save(gradient_file, gradient.flatten(0, 1).numpy())
    return {"seconds": statistics.median(seconds[1:]), "loss": loss.item()}


def time_products(shapes: str) -> dict:
    def matrix(rows: int, columns: int, transposed: bool) -> torch.Tensor:
        return torch.rand(columns, rows).T if transposed else torch.rand(rows, columns)

    calls = [
        (matrix(rows, depth, flip_a), matrix(depth, columns, flip_b), torch.empty(rows, columns))
        for rows, depth, columns, flip_a, flip_b in json.loads(shapes)
    ]
    seconds = []
    while sum(seconds) < 3:
        start = time.perf_counter()
        for a, b, out in calls:
            torch.mm(a, b, out=out)
        seconds.append(time.perf_counter() - start)
    return {"seconds": statistics.median(seconds)}


def named(weights: dict, prefix: str, suffix: str) -> torch.Tensor:
    (match,) = (tensor for name, tensor in weights.items() if name.startswith(prefix) and name.endswith(suffix))
    return match


def linear(weights: dict, layer: str) -> torch.nn.Linear:
    matrix = named(weights, layer, ".weights")
    module = torch.nn.Linear(*matrix.shape)
    module.weight.data.copy_(matrix.T)
    module.bias.data.copy_(named(weights, layer, ".bias"))
    return module


def dnn(weights: dict, rate: float):
    hidden = [module for layer in (1, 2, 3) for module in (linear(weights, f"layer{layer}."), torch.nn.Sigmoid())]
    network = torch.nn.Sequential(*hidden, linear(weights, "output."))
    optimizer = torch.optim.SGD(network.parameters(), lr=rate)
    return optimizer, lambda x, labels: functional.cross_entropy(network(x[0]), labels, reduction="sum")


def blstm(weights: dict, rate: float):
    lstm = torch.nn.LSTM(len(weights["layer1.weights"]), 256, num_layers=3, bidirectional=True)
    layers = [f"layer{layer}{direction}" for layer in (1, 2, 3) for direction in ("", ".reverse")]
    trained = []
    for layer, (input_weights, recurrent_weights, bias, second_bias) in zip(layers, lstm.all_weights):
        input_weights.data.copy_(weights[f"{layer}.weights"].T)
        recurrent_weights.data.copy_(weights[f"{layer}.recurrentWeights"].T)
        bias.data.copy_(weights[f"{layer}.bias"])
        second_bias.requires_grad_(False).zero_()
        trained += [input_weights, recurrent_weights, bias]
    output = linear(weights, "output.")
    optimizer = torch.optim.Adam([*trained, *output.parameters()], lr=rate, fused=True)
    return optimizer, lambda x, targets: ctc_loss(output(lstm(x)[0]), targets)


def time_training(model, checkpoint: str, minibatch_file: str, rate: str) -> dict:
    weights, given = read_safetensors(checkpoint), read_safetensors(minibatch_file)
    optimizer, loss_of = model(weights, float(rate))
    mean, inverse_deviation = named(weights, "", ".mean"), named(weights, "", ".inverseDeviation")

    def minibatches_of(epoch: int) -> list:
        steps = itertools.takewhile(lambda step: f"{epoch}/{step}/features" in given, itertools.count())
        return [
            ((given[f"{epoch}/{step}/features"] - mean) * inverse_deviation, given[f"{epoch}/{step}/targets"].long())
            for step in steps
        ]

    epochs = []
    while minibatches := minibatches_of(len(epochs) + 1):
        start, total = time.perf_counter(), 0.0
        for features, targets in minibatches:
            optimizer.zero_grad()
            loss = loss_of(features, targets)
            loss.backward()
            optimizer.step()
            total += loss.item()
        frames = sum(features.shape[0] * features.shape[1] for features, _ in minibatches)
        epochs.append({"seconds": time.perf_counter() - start, "objective": -total / frames})
    return {"epochs": epochs}


torch.set_flush_denormal(True)
work, *arguments = sys.argv[1:]
works = {
    "ctc": time_ctc,
    "products": time_products,
    "dnn": functools.partial(time_training, dnn),
    "blstm": functools.partial(time_training, blstm),
}
result = works[work](*arguments)
print(json.dumps({**result, "peer": f"PyTorch {torch.__version__}"}))
