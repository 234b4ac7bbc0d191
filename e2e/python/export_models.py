"""Exports small CTC models in the shapes of three toolkits, and prints PyTorch's loss of each on a recording.

usage: export_models.py FOLDER RECORDING.wav TRANSCRIPT CORPUS_TEXT
The features are computed here in double precision, from the toolkits' descriptions of them.
"""

import json
import sys
import wave
from pathlib import Path

import numpy as np
import onnx
import sentencepiece
import torch
from torch import nn

folder, recording, transcript, corpus_text = Path(sys.argv[1]), *sys.argv[2:5]
torch.manual_seed(1)
torch.set_num_threads(1)
with wave.open(recording) as file:
    samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
bin_hz = np.arange(257) * 16000 / 512


def triangles(edges: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.stack([np.interp(places, edges[at : at + 3], [0, 1, 0]) for at in range(len(edges) - 2)])


def icefall_features() -> np.ndarray:
    padded = np.pad(samples, (120, 400), "symmetric")
    frames = np.stack([padded[160 * at : 160 * at + 400] for at in range((len(samples) + 80) // 160)])
    frames -= frames.mean(1, keepdims=True)
    frames -= 0.97 * np.concatenate([frames[:, :1], frames[:, :-1]], 1)
    power = np.abs(np.fft.rfft(frames * np.hanning(400) ** 0.85, 512)) ** 2
    mel = 1127 * np.log1p(np.array([20, 7600, *bin_hz]) / 700)
    return np.log(np.maximum(power @ triangles(np.linspace(mel[0], mel[1], 82), mel[2:]).T, np.finfo("f4").eps))


def nemo_features() -> np.ndarray:
    emphasised = torch.tensor(np.append(samples[0], samples[1:] - 0.97 * samples[:-1]))
    window = torch.hann_window(400, periodic=False, dtype=torch.float64)
    spectrum = torch.stft(emphasised, 512, 160, 400, window, pad_mode="constant", return_complex=True)
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 82)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    filters = triangles(edges, bin_hz) * (2 / (edges[2:] - edges[:-2]))[:, None]
    logs = np.log(filters @ spectrum.abs().numpy()[:, : len(samples) // 160] ** 2 + 2**-24)
    return (logs - logs.mean(1, keepdims=True)) / (logs.std(1, ddof=1, keepdims=True) + 1e-5)


class Model(nn.Module):
    """Strided convolutions over [batch, values, time]. Every output depends on the second input."""

    def __init__(self, values: int, layers: list[tuple[int, int]], classes: int, time_axis: int) -> None:
        super().__init__()
        sizes = [values] + [16] * len(layers)
        self.layers = nn.ModuleList(nn.Conv1d(size, 16, *layer) for size, layer in zip(sizes, layers))
        self.head, self.time_axis = nn.Linear(16, classes), time_axis

    def forward(self, sound: torch.Tensor, length: torch.Tensor) -> torch.Tensor:
        hidden = sound[:, None] if sound.dim() == 2 else sound.transpose(self.time_axis, 2)
        hidden = hidden * length.sum() / hidden.shape[2]
        for layer in self.layers:
            hidden = 3 * nn.functional.gelu(layer(hidden))
        return self.head(hidden.transpose(1, 2))


def export(name: str, model: Model, sound: np.ndarray, ports: list[str], labels: list[int], blank: int) -> float:
    rows = sound.shape[model.time_axis - 1]
    inputs = torch.tensor(sound[None]).float(), torch.ones(1, rows).long() if sound.ndim == 1 else torch.tensor([rows])
    axes = {ports[0]: {0: "N", model.time_axis: "T"}, ports[1]: dict(enumerate("NT"[: inputs[1].dim()]))}
    file = folder / name / "model.onnx"
    torch.onnx.export(
        model, inputs, file, input_names=ports[:2], output_names=ports[2:], dynamic_axes=axes, dynamo=False
    )
    if name == "nemo":
        onnx.save(onnx.load(file), file, save_as_external_data=True, location="model.onnx_data")
    log_probs = model(*inputs)[0].detach().double().log_softmax(-1)
    lengths = [len(log_probs)], [len(labels)]
    return float(nn.functional.ctc_loss(log_probs[:, None], torch.tensor([labels]), *lengths, blank, "sum"))


def pieces(name: str, **settings: object) -> sentencepiece.SentencePieceProcessor:
    prefix = folder / name / "bpe"
    sentencepiece.SentencePieceTrainer.train(
        input=corpus_text, model_prefix=prefix, vocab_size=120, minloglevel=2, num_threads=1, **settings
    )
    return sentencepiece.SentencePieceProcessor(f"{prefix}.model")


for toolkit in ("hugging-face", "icefall", "nemo"):
    (folder / toolkit).mkdir()
vocabulary = {token: at for at, token in enumerate([*"|'ABCDEFGHIJKLMNOPQRSTUVWXYZ", "[UNK]", "[PAD]"])}
(folder / "hugging-face/vocab.json").write_text(json.dumps(vocabulary))
(folder / "hugging-face/added_tokens.json").write_text('{"<s>": 30, "</s>": 31}')
unigram = pieces("icefall", user_defined_symbols=["<blk>", "<sos/eos>"], unk_id=2, bos_id=-1, eos_id=-1)
merges = pieces("nemo", model_type="bpe")
losses = {
    "hugging-face": export(
        "hugging-face",
        Model(1, [(10, 5), *[(3, 2)] * 4, *[(2, 2)] * 2], 32, 1),
        (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7),
        ["input_values", "attention_mask", "logits"],
        [vocabulary[letter] for letter in transcript.upper().replace(" ", "|")],
        29,
    ),
    "icefall": export(
        "icefall",
        Model(80, [(3, 2)] * 2, 120, 1),
        icefall_features(),
        ["x", "x_lens", "log_probs"],
        unigram.encode(transcript),
        0,
    ),
    "nemo": export(
        "nemo",
        Model(80, [(3, 2)] * 3, 121, 2),
        nemo_features(),
        ["audio_signal", "length", "logprobs"],
        merges.encode(transcript),
        120,
    ),
}
print(json.dumps(losses))
