"""Trains for two epochs under Lightning and under Hugging Face's Trainer, each with our callback.

usage: train_with_frameworks.py FOLDER. Prints the sum of the losses that each framework itself saw, as JSON.
"""

import contextlib
import json
import sys

import lightning
import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

import latticework_lightning
import latticework_transformers

folder = sys.argv[1]
losses_seen = {"lightning": 0.0, "trainer": 0.0}
torch.manual_seed(0)


class Module(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 3)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)

    def training_step(self, batch, _):
        logits, targets = self.layer(batch["features"]), batch["targets"]
        frames = torch.full((len(logits),), 20)
        log_probs = logits.float().log_softmax(-1).transpose(0, 1)
        losses = torch.nn.functional.ctc_loss(log_probs, targets, frames, frames // 10, reduction="none")
        losses_seen["lightning"] += losses.sum().item()
        logged = {"keys": batch["key"], "losses": losses, "frames": frames, "targets": targets, "logits": logits}
        return {"loss": losses.mean(), **logged}


def train_with_lightning():
    rows = [{"key": f"u{at}", "features": torch.randn(20, 4), "targets": torch.tensor([1, 2])} for at in range(6)]
    callback = latticework_lightning.LatticeworkCallback(
        f"{folder}/lightning", tokens=["<blk>", "a", "b"], frame_seconds=0.04
    )
    trainer = lightning.Trainer(
        max_epochs=2, accelerator="cpu", logger=False, enable_checkpointing=False, callbacks=[callback]
    )
    trainer.fit(Module(), torch.utils.data.DataLoader(rows, 2))


def collate(rows):
    def padded(tensors, padding=0):
        return pad_sequence(tensors, batch_first=True, padding_value=padding)

    return {
        "input_values": padded([row["samples"] for row in rows]),
        "attention_mask": padded([torch.ones(len(row["samples"])).long() for row in rows]),
        "labels": padded([row["labels"] for row in rows], -100),
    }


def train_with_trainer():
    tokens = {token: number for number, token in enumerate(["<pad>", "|", "A", "B"])}
    config = transformers.Wav2Vec2Config(
        vocab_size=len(tokens),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        conv_dim=(8,) * 7,
        feat_extract_norm="layer",
        num_conv_pos_embeddings=8,
        num_conv_pos_embedding_groups=2,
        mask_time_prob=0.0,
        ctc_loss_reduction="sum",
    )
    model = transformers.Wav2Vec2ForCTC(config)

    def count(model, _, outputs):
        losses_seen["trainer"] += outputs.loss.item() if model.training else 0

    model.register_forward_hook(count)
    rows = [
        {"id": f"u{at}", "samples": torch.randn(4000 + 400 * at), "labels": torch.tensor([2, 3, 1, 2][: 2 + at % 3])}
        for at in range(6)
    ]
    arguments = transformers.TrainingArguments(
        f"{folder}/checkpoints",
        per_device_train_batch_size=2,
        num_train_epochs=2,
        remove_unused_columns=False,
        report_to=[],
        save_strategy="no",
        use_cpu=True,
    )
    trainer = transformers.Trainer(
        model,
        arguments,
        train_dataset=rows,
        eval_dataset=rows,
        data_collator=latticework_transformers.NamingCollator(collate),
        callbacks=[latticework_transformers.LatticeworkCallback(f"{folder}/trainer", tokens=tokens)],
    )
    trainer.train()
    trainer.evaluate()


with contextlib.redirect_stdout(sys.stderr):
    train_with_lightning()
    train_with_trainer()
print(json.dumps(losses_seen))
