"""Logs a Lightning module's training for Latticework. Keep latticework_log.py beside this file.

    trainer = Trainer(callbacks=[LatticeworkCallback("runs/mine", tokens=tokens, blank=0, frame_seconds=0.04)])

Beside "loss", training_step returns the arguments of Run.log: "keys", "losses" and "frames", and any of the others.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from lightning.pytorch import Callback, LightningModule, Trainer

from latticework_log import Run

_NEEDED = ("keys", "losses", "frames")
_OPTIONAL = ("targets", "target_lengths", "logits", "audio")


class LatticeworkCallback(Callback):
    """`settings` are those of Run. Each rank opens the run once training starts."""

    def __init__(self, folder: str | os.PathLike[str], **settings: Any) -> None:
        self._folder, self._settings = folder, settings
        self._run: Run | None = None
        self._step = 0

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        epochs = trainer.max_epochs if (trainer.max_epochs or 0) > 0 else None
        self._run = Run(self._folder, **{"epochs": epochs, **self._settings})

    def on_train_batch_start(self, trainer: Trainer, pl_module: LightningModule, batch: Any, batch_idx: int) -> None:
        # Batches whose gradients are accumulated share the step that they go into.
        self._step = trainer.global_step + 1

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        # A step that returns nothing has skipped its batch.
        if self._run is None or not outputs:
            return
        if not isinstance(outputs, Mapping) or any(name not in outputs for name in _NEEDED):
            raise ValueError('Have training_step return a dict with "loss", "keys", "losses" and "frames".')
        given = {name: outputs[name] for name in _NEEDED + _OPTIONAL if name in outputs}
        self._run.log(epoch=trainer.current_epoch + 1, step=self._step, **given)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._close(None)

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, exception: BaseException) -> None:
        self._close(exception)

    def _close(self, error: BaseException | None) -> None:
        if self._run is not None:
            self._run.close(error)
        self._run = None
