"""Logs Hugging Face's Trainer on a CTC model, such as Wav2Vec2ForCTC. Keep latticework_log.py beside this file.

    log = LatticeworkCallback("runs/mine", tokens=tokenizer.get_vocab())
    trainer = Trainer(model, TrainingArguments(..., remove_unused_columns=False), train_dataset=data,
                      data_collator=NamingCollator(collator, key="id", audio="path"), callbacks=[log])

The Trainer shows callbacks no batches, so the collator sends each batch's keys along, and hooks on the model take them
out again and read its logits.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from latticework_log import Run

_NAMES = "latticework_names"


@dataclass
class NamingCollator:
    """Wraps a collator. `key` and `audio` are the dataset's columns with each utterance's name and path."""

    collator: Callable[[list[dict[str, Any]]], Mapping[str, Any]]
    key: str = "id"
    audio: str | None = None

    def __call__(self, rows: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        ours = [self.key] if self.audio is None else [self.key, self.audio]
        if any(column not in rows[0] for column in ours):
            raise KeyError(f"The rows need the columns {ours}. Set remove_unused_columns=False in TrainingArguments.")
        batch = self.collator([{name: row[name] for name in row if name not in ours} for row in rows])
        return {**batch, _NAMES: [[str(row[column]) for row in rows] for column in ours]}


class LatticeworkCallback(TrainerCallback):
    """`settings` are those of Run. The blank and the frame length come from the model, at `sampling_rate`."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        tokens: Mapping[str, int],
        sampling_rate: int = 16_000,
        **settings: Any,
    ) -> None:
        self._folder, self._tokens, self._sampling_rate, self._settings = folder, tokens, sampling_rate, settings
        self._run: Run | None = None
        self._hooked: torch.nn.Module | None = None
        self._names: list[list[str]] | None = None
        self._epoch = self._step = 0

    def on_init_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any) -> None:
        # Evaluation uses the same collator, so the hooks stay for as long as the model does.
        self._hook(kwargs["model"])

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        if args.n_gpu > 1:
            raise ValueError("DataParallel hides which utterance is which. Start one process a GPU, with torchrun.")
        self._hook(kwargs["model"])
        config = kwargs["model"].config
        names = {number: token for token, number in self._tokens.items()}
        tokens = [names.get(number, f"<{number}>") for number in range(config.vocab_size)]
        settings = {"blank": config.pad_token_id, "epochs": state.num_train_epochs or None, **self._settings}
        if "frame_seconds" not in settings:
            settings["frame_seconds"] = config.inputs_to_logits_ratio / self._sampling_rate
        self._run = Run(self._folder, tokens, **settings)

    def on_step_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        self._epoch, self._step = int((state.epoch or 0) + 1e-9) + 1, state.global_step + 1

    def on_train_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **kwargs: Any
    ) -> None:
        if self._run is not None:
            self._run.close()
        self._run = None

    def _hook(self, model: torch.nn.Module) -> None:
        if model is not self._hooked:
            model.register_forward_pre_hook(self._take_names, with_kwargs=True)
            model.register_forward_hook(self._log, with_kwargs=True)
            self._hooked = model

    def _take_names(self, model: Any, args: Any, inputs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        self._names = inputs.get(_NAMES)
        return args, {name: value for name, value in inputs.items() if name != _NAMES}

    def _log(self, model: Any, args: Any, inputs: dict[str, Any], outputs: Any) -> None:
        if self._run is None or not model.training:
            return
        if self._names is None:
            raise ValueError("The batch has no keys. Wrap the Trainer's data_collator in a NamingCollator.")
        # The model sums its loss over the batch, so each utterance's is worked out again, over the same frames.
        logits, labels, mask = outputs["logits"].detach(), inputs["labels"], inputs.get("attention_mask")
        frames = torch.full((len(logits),), logits.shape[1])
        if mask is not None:
            frames = model._get_feat_extract_output_lengths(mask.sum(-1)).long()
        log_probs = logits.log_softmax(-1, dtype=torch.float32).transpose(0, 1)
        is_label = labels >= 0
        blank = model.config.pad_token_id
        losses = torch.nn.functional.ctc_loss(log_probs, labels[is_label], frames, is_label.sum(-1), blank, "none")
        keys, *audio = self._names
        self._run.log(
            epoch=self._epoch,
            step=self._step,
            keys=keys,
            losses=losses,
            frames=frames,
            targets=labels,
            logits=logits,
            audio=audio[0] if audio else None,
        )
