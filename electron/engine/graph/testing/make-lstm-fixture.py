"""Writes fixtures/pytorch-lstm.json: PyTorch's outputs and gradients for a small LSTM, in each direction.

Matrices are stored column-major, as the graph takes them. Run with any Python that has PyTorch.
"""
import json
import pathlib

import torch

INPUTS, CELLS, LENGTHS = 3, 2, [5, 2, 4, 1, 3]


def flat(tensor):
    return tensor.detach().flatten().tolist()


torch.manual_seed(1)
torch.set_default_dtype(torch.float64)
lstm = torch.nn.LSTM(INPUTS, CELLS, bidirectional=True)
features = [torch.randn(length, INPUTS, requires_grad=True) for length in LENGTHS]
cases = []
for direction, suffix in enumerate(["_l0", "_l0_reverse"]):
    weights, recurrent, bias, second_bias = (
        getattr(lstm, name + suffix) for name in ["weight_ih", "weight_hh", "bias_ih", "bias_hh"]
    )
    outputs = [lstm(x)[0][:, direction * CELLS : (direction + 1) * CELLS] for x in features]
    output_gradients = [torch.randn_like(y) for y in outputs]
    gradients = torch.autograd.grad(outputs, [weights, recurrent, bias, *features], output_gradients)
    cases.append({
        "reverse": direction == 1,
        "parameters": {
            "weights": flat(weights.T),
            "recurrentWeights": flat(recurrent.T),
            "bias": flat(bias + second_bias),
        },
        "outputs": [flat(y) for y in outputs],
        "outputGradients": [flat(g) for g in output_gradients],
        "parameterGradients": {
            "weights": flat(gradients[0].T),
            "recurrentWeights": flat(gradients[1].T),
            "bias": flat(gradients[2]),
        },
        "featureGradients": [flat(g) for g in gradients[3:]],
    })

fixture = {
    "pytorch": torch.__version__,
    "inputs": INPUTS,
    "cells": CELLS,
    "features": [flat(x) for x in features],
    "cases": cases,
}
(pathlib.Path(__file__).parent / "fixtures" / "pytorch-lstm.json").write_text(json.dumps(fixture) + "\n")
