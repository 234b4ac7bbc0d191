"""Logs a CTC training loop as a run that Latticework's window and command line open. It needs only NumPy.

    with Run("runs/mine", tokens=["<blk>", "a", "b"], blank=0, frame_seconds=0.04) as run:
        run.log(epoch=1, step=7, keys=keys, losses=losses, frames=lengths,
                targets=targets, logits=logits, audio=paths)

Every rank makes its own Run on the same folder. A call appends its records before it returns, so a loop that is killed
leaves a run that opens. docs/tasks/pytorch.md is the manual, and docs/reference/runs.md describes the files.
"""

from __future__ import annotations

import atexit
import hashlib
import json
import math
import os
import socket
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

__all__ = ["Run"]

Values = Any
"""A PyTorch tensor on any device, a NumPy array, or a list."""
Json = dict[str, Any]

_STAGE = "training"
_LOGS = ("records.jsonl", "steps.jsonl", "epochs.jsonl", "utterances.jsonl")
_SILENCE_SECONDS = 120
"""A rank on another machine counts as dead when it has given no sign for this long."""


def _array(values: Values) -> NDArray[Any]:
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        # NumPy has no bfloat16.
        return np.asarray((tensor.float() if "bfloat16" in str(tensor.dtype) else tensor).numpy())
    if isinstance(values, (list, tuple)) and values and hasattr(values[0], "detach"):
        return np.array([_array(value) for value in values])
    return np.asarray(values)


_encode = json.JSONEncoder(separators=(",", ":")).encode


def _lines(entries: Sequence[Json]) -> bytes:
    return "".join(_encode(entry) + "\n" for entry in entries).encode()


def _replace(file: Path, content: bytes) -> None:
    """Readers see the old content or the new, and never a part."""
    temporary = file.with_name(f".{file.name}.{os.getpid()}.tmp")
    temporary.write_bytes(content)
    os.replace(temporary, file)


def _read_json(file: Path) -> Json:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _start_of(pid: int) -> str | None:
    """Tells a process from a later one with the same id, where the system says. None if it is not running."""
    try:
        if sys.platform == "linux":
            fields = Path(f"/proc/{pid}/stat").read_text("latin1").rpartition(") ")[2].split()
            return None if fields[0] == "Z" else fields[19]
        # On Windows any signal would end the process.
        if sys.platform != "win32":
            os.kill(pid, 0)
    except PermissionError:
        pass
    except OSError:
        return None
    return ""


if sys.platform == "win32":
    import msvcrt

    def _set_lock(descriptor: int, is_locked: bool) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_LOCK if is_locked else msvcrt.LK_UNLCK, 1)
else:
    import fcntl

    def _set_lock(descriptor: int, is_locked: bool) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX if is_locked else fcntl.LOCK_UN)


class _Folder:
    """The run's files, which its ranks change in turn. Call the other methods inside `turn`."""

    def __init__(self, path: Path, settings: Json) -> None:
        self.path = path
        self.ranks = 1
        self._self = {"host": socket.gethostname(), "pid": os.getpid(), "started": _start_of(os.getpid())}
        self._own_file = path / "ranks" / f"{uuid.uuid4().hex}.json"
        self._threads = threading.Lock()
        self._session = ""
        self._summed_bytes = 0
        self._epochs: dict[int, Json] = {}
        self._is_first_call = True
        self._require_ours(settings)
        (path / "ranks").mkdir(parents=True, exist_ok=True)
        with self.turn():
            self._require_ours(settings)
            if not self._live_ranks():
                self._begin_session(settings)
            self.publish(None, 0)
            if not (path / "run.json").exists():
                manifest = {"formatVersion": 1, "latticework": "latticework_log.py", "kind": "log"}
                _replace(path / "run.json", _lines([{**manifest, "createdAt": _now()}]))

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._threads, open(self.path / "ranks" / "turn.lock", "ab", buffering=0) as file:
            # Some cluster file systems have no locks. Each append is a single write, which they keep whole.
            with suppress(OSError):
                _set_lock(file.fileno(), True)
            try:
                yield
            finally:
                with suppress(OSError):
                    _set_lock(file.fileno(), False)

    def append(self, name: str, entries: Sequence[Json]) -> None:
        if entries:
            with open(self.path / name, "ab", buffering=0) as file:
                file.write(_lines(entries))

    def take_back(self, epoch: int, step: int, keys: Sequence[str]) -> bool:
        """A loop that starts again from a checkpoint repeats steps. Their old records go to replaced.jsonl."""
        if not self._is_first_call:
            return False
        self._is_first_call = False
        marker = self.path / "ranks" / "resumed"
        if not marker.exists():
            return False
        marker.unlink()
        repeated, last_step, wanted = False, step - 1, set(keys)
        for _, record in self._entries("records.jsonl"):
            repeated = repeated or (record["epoch"] == epoch and record["key"] in wanted)
            last_step = max(last_step, record["step"])
        # Otherwise the loop goes on from where it was, or this is a rank that started late.
        if not repeated or last_step < step:
            return False
        with open(self.path / "replaced.jsonl", "ab") as replaced:
            for name in ("records.jsonl", "steps.jsonl"):
                temporary = self.path / f".{name}.tmp"
                with open(temporary, "wb") as kept:
                    for line, entry in self._entries(name):
                        if (entry["epoch"], entry["step"]) < (epoch, step):
                            kept.write(line)
                        elif "key" in entry:
                            replaced.write(line)
                os.replace(temporary, self.path / name)
        _replace(self.path / "epochs.jsonl", b"")
        self._change_status(session=uuid.uuid4().hex, step=step)
        return True

    def publish(self, epoch: int | None, step: int, **status: object) -> None:
        """Says that this rank lives, and how far it has come."""
        _replace(self._own_file, _lines([{**self._self, "epoch": epoch}]))
        self._update(step, status if epoch is None else {**status, "epoch": epoch})

    def leave(self, step: int, state: str, error: str | None) -> None:
        self._own_file.unlink(missing_ok=True)
        self._update(step, {} if error is None else {"error": error}, state)

    def _update(self, step: int, change: Json, last_state: str = "finished") -> None:
        ranks = self._live_ranks()
        self.ranks = max(1, len(ranks))
        before = _read_json(self.path / "status.json")
        state = "running" if ranks else "failed" if "error" in {**before, **change} else last_state
        # An epoch is over once no rank is in it, but a loop that broke off has not finished its last.
        epochs = [-1 if rank["epoch"] is None else rank["epoch"] for rank in ranks]
        self._sum_epochs(min(epochs, default=math.inf if state == "finished" else before.get("epoch", -1)))
        if state == "finished":
            change = {**change, "progress": 1}
        self._change_status(state=state, step=max(step, before.get("step", 0)), **change)
        if ranks:
            _replace(self.path / "writer.lock", _lines(ranks[:1]))
        else:
            (self.path / "writer.lock").unlink(missing_ok=True)

    def _require_ours(self, settings: Json) -> None:
        # log.json is the first file to be written, so it is looked at last.
        names = ("run.json", "status.json", "logits", "log.json", *_LOGS)
        taken = [name for name in names if (self.path / name).exists()]
        stored = _read_json(self.path / "log.json")
        if taken and "frameSeconds" not in stored:
            raise FileExistsError(f"{self.path / taken[0]} is not part of a log. Choose another folder.")
        if taken and any(stored.get(key) != settings[key] for key in ("tokens", "blank", "frameSeconds")):
            raise FileExistsError(
                f"{self.path} is the log of a model with other tokens or frames. Choose another folder."
            )

    def _begin_session(self, settings: Json) -> None:
        _replace(self.path / "log.json", _lines([settings]))
        for name in _LOGS:
            with open(self.path / name, "ab+") as file:
                # A kill may have left half a line.
                start = file.seek(max(0, file.seek(0, os.SEEK_END) - 2**20))
                file.truncate(start + file.read().rfind(b"\n") + 1)
        if (self.path / "records.jsonl").stat().st_size > 0:
            (self.path / "ranks" / "resumed").touch()
        status = {"session": uuid.uuid4().hex, "state": "running", "activity": "Training", "stage": _STAGE}
        counts = {"step": 0, "activityProgress": 0, "progress": 0}
        _replace(self.path / "status.json", _lines([{**status, **counts, "notes": [], "updatedAt": _now()}]))

    def _change_status(self, **change: object) -> None:
        file = self.path / "status.json"
        _replace(file, _lines([{**_read_json(file), **change, "updatedAt": _now()}]))

    def _live_ranks(self) -> list[Json]:
        ranks = []
        for file in sorted((self.path / "ranks").glob("*.json")):
            rank = _read_json(file)
            is_here = rank.get("host") == self._self["host"] and sys.platform != "win32"
            is_recent = time.time() - file.stat().st_mtime < _SILENCE_SECONDS
            if rank and (_start_of(rank["pid"]) == rank["started"] if is_here else is_recent):
                ranks.append(rank)
            else:
                file.unlink(missing_ok=True)
        return ranks

    def _entries(self, name: str, offset: int = 0) -> Iterator[tuple[bytes, Json]]:
        with open(self.path / name, "rb") as file:
            file.seek(offset)
            for line in file:
                with suppress(ValueError):
                    yield line, json.loads(line)

    def _sum_epochs(self, first_open: float) -> None:
        """Writes the totals, over all ranks, of the epochs before `first_open`."""
        session = _read_json(self.path / "status.json").get("session", "")
        if session != self._session:
            self._session, self._summed_bytes, self._epochs = session, 0, {}
        for line, entry in self._entries("steps.jsonl", self._summed_bytes):
            self._summed_bytes += len(line)
            empty = {"step": 0, "frames": 0, "total": 0.0, "skipped": 0, "seconds": 0.0}
            epoch = self._epochs.setdefault(entry["epoch"], empty)
            epoch["step"] = max(epoch["step"], entry["step"])
            epoch["total"] += entry["objective"] * entry["frames"]
            for key in ("frames", "skipped", "seconds"):
                epoch[key] += entry[key]
        wanted = _lines(
            [
                {"stage": _STAGE, "epoch": number, "objective": epoch["total"] / epoch["frames"]}
                | {key: epoch[key] for key in ("step", "frames", "skipped", "seconds")}
                for number, epoch in sorted(self._epochs.items())
                if number < first_open
            ]
        )
        file = self.path / "epochs.jsonl"
        written = file.read_bytes()
        if not written.startswith(wanted):
            _replace(file, wanted)
            # A rank that came late has added to a finished epoch, which the window must then read anew.
            if not wanted.startswith(written):
                self._change_status(session=uuid.uuid4().hex)


class _Kept(NamedTuple):
    """One file of logits, named <digest of the key>.<step>.<badness in thousandths>.npy."""

    digest: str
    step: int
    badness: float
    size: int
    file: str


class _Logits:
    """Keeps logits within the disk budget: of the worst utterances, of a sample, and of others while there is room.

    Badness is an utterance's loss a frame against the recent ones: 0 at their median, and 1 where the worst 3% begin.
    It compares across epochs, which the loss itself does not.
    """

    _SAMPLE_BELOW = "04"
    """Digests are hexadecimal, so this takes one key in 64, and the same keys in every epoch."""

    def __init__(self, folder: Path, budget_bytes: int) -> None:
        self._folder, self._budget = folder, budget_bytes
        self._recent: NDArray[np.float64] = np.empty(0)
        self._worst: set[str] = set()
        self._least_badness = 1.0
        self._used = self._added = 0
        folder.mkdir(exist_ok=True)
        self.trim()

    def choose(self, keys: Sequence[str], costs: NDArray[np.float64], has_time: bool) -> list[tuple[int, str, float]]:
        """The place in the batch, the digest and the badness of each utterance to keep."""
        self._recent = np.concatenate([self._recent, costs[np.isfinite(costs)]])[-512:]
        ordered = np.sort(self._recent) if len(self._recent) else np.zeros(1)
        median, high = ordered[len(ordered) // 2], ordered[int(0.97 * len(ordered))]
        # An utterance that has no loss is worth a look, but must not push out the worst that have one.
        badness = np.where(np.isfinite(costs), (costs - median) / max(high - median, 1e-9), 0.999)
        keeps_all = has_time and 2 * (self._used + self._added) < self._budget
        chosen = []
        for index, (key, bad) in enumerate(zip(keys, badness.clip(-1e6, 1e6).tolist())):
            digest = hashlib.sha256(key.encode("utf-8", "replace")).hexdigest()[:16]
            # One that was bad is kept again, so that it can give up its place once it has been learnt.
            if keeps_all or bad >= self._least_badness or digest in self._worst or digest < self._SAMPLE_BELOW:
                chosen.append((index, digest, bad))
        return chosen

    def keep(self, digest: str, step: int, badness: float, logits: NDArray[Any], ranks: int) -> None:
        if 2 * logits.nbytes > self._budget:
            return
        # The other ranks are taken to add as much as this one.
        self._added += ranks * (logits.nbytes + 128)
        if self._used + self._added > self._budget:
            self.trim(logits.nbytes + 128)
        temporary = self._folder / f".{os.getpid()}.tmp"
        with open(temporary, "wb") as file:
            np.save(file, logits)
        os.replace(temporary, self._folder / f"{digest}.{step}.{round(1000 * badness)}.npy")
        (self._worst.add if badness >= 1 else self._worst.discard)(digest)

    def forget_from(self, step: int) -> None:
        for kept in self._list():
            if kept.step >= step:
                Path(kept.file).unlink(missing_ok=True)

    def trim(self, needed: int = 0) -> None:
        """Drops first the older logits of a key, and then the least bad. The sample has a quarter of the budget."""
        files = sorted(self._list(), key=lambda kept: kept.step)
        newest = {kept.digest: kept for kept in files}
        sample, sample_bytes = set(), 0
        for digest in sorted(digest for digest in newest if digest < self._SAMPLE_BELOW):
            sample_bytes += newest[digest].size
            if 4 * sample_bytes <= self._budget:
                sample.add(digest)
        older = [kept for kept in files if newest[kept.digest] is not kept]
        latest = sorted(newest.values(), key=lambda kept: (kept.digest in sample, kept.badness))
        self._used, self._added, self._least_badness = sum(kept.size for kept in files), needed, 1.0
        most = 0.9 * self._budget - needed if needed else self._budget
        for kept in older + latest:
            if self._used <= most:
                break
            Path(kept.file).unlink(missing_ok=True)
            self._used -= kept.size
            if newest[kept.digest] is kept:
                del newest[kept.digest]
                self._least_badness = max(self._least_badness, kept.badness)
        self._worst = {digest for digest, kept in newest.items() if kept.badness >= 1}

    def _list(self) -> Iterator[_Kept]:
        for entry in os.scandir(self._folder):
            # Another rank may be writing or dropping it.
            with suppress(FileNotFoundError, ValueError):
                digest, step, badness, _ = entry.name.split(".")
                yield _Kept(digest, int(step), int(badness) / 1000, entry.stat().st_size, entry.path)


def _names_of(tokens: Sequence[str] | Mapping[str, int]) -> list[str]:
    if not isinstance(tokens, Mapping):
        return [str(token) for token in tokens]
    names = {number: token for token, number in tokens.items()}
    return [names.get(number, f"<{number}>") for number in range(max(names) + 1)]


def _copy_of(values: Values) -> NDArray[Any]:
    """The loop may reuse its memory. Doubles become floats."""
    array = _array(values)
    return np.array(array, np.float32 if array.dtype == np.float64 else None, order="C")


def _describe(target: Values, sound: Any, blank: int) -> Json:
    description: Json = {}
    if isinstance(target, str):
        description["text"] = target
    elif target is not None:
        description["labels"] = [label for label in map(int, target.ravel().tolist()) if label >= 0 and label != blank]
    if sound is not None:
        file, *times = sound if isinstance(sound, (list, tuple)) else [sound]
        description["audio"] = {"file": os.path.abspath(file), **dict(zip(("start", "end"), map(float, times)))}
    return description


class Run:
    """One rank's way into a run folder. A folder that holds a log is continued.

    tokens: the name of each class, or a mapping from name to class.
    blank: the class of the blank, as given to the loss.
    frame_seconds: from one frame of the logits to the next, after any subsampling.
    epochs: how many there will be, for the window's progress bar.
    budget_mb: the disk that logits may take, for all ranks together.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        tokens: Sequence[str] | Mapping[str, int] | None = None,
        blank: int = 0,
        frame_seconds: float | None = None,
        *,
        epochs: int | None = None,
        budget_mb: float = 256,
    ) -> None:
        if frame_seconds is not None and not 0 < frame_seconds < 1:
            raise ValueError(f"frame_seconds is {frame_seconds}. Give seconds, such as 0.04.")
        names = None if tokens is None else _names_of(tokens)
        if blank < 0 or (names is not None and blank > len(names)):
            raise ValueError(f"blank is {blank}, which is none of the classes.")
        if names is not None and blank == len(names):
            names.append("<blank>")
        path = Path(folder).absolute()
        settings = {"name": path.name, "tokens": names, "blank": int(blank), "frameSeconds": frame_seconds}
        self._settings: Json = {**settings, "epochs": epochs}
        self._folder = _Folder(path, self._settings)
        self._logits = _Logits(path / "logits", int(budget_mb * 2**20))
        self._described: dict[str, int] = {}
        self._epoch: int | None = None
        self._step = self._skipped = 0
        self._began = self._last_call = time.perf_counter()
        self._spent = 0.0
        self._pid = os.getpid()
        self._closed = threading.Event()
        self._writer = ThreadPoolExecutor(1, "latticework_log")
        self._writing: Future[float] | None = None
        threading.Thread(target=self._beat, name="latticework_log", daemon=True).start()
        atexit.register(self._close_at_exit)

    def __enter__(self) -> Run:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close(error)

    def log(
        self,
        *,
        epoch: int,
        step: int,
        keys: Sequence[object],
        losses: Values,
        frames: Values,
        targets: Values | None = None,
        target_lengths: Values | None = None,
        logits: Values | None = None,
        audio: Sequence[Any] | None = None,
    ) -> None:
        """Logs one batch. Each argument from `keys` on has one entry an utterance.

        losses: summed over the utterance, as ctc_loss(reduction="none") gives them.
        frames: of the logits.
        targets: transcripts, or labels. Padding with the blank or a negative number is dropped; with any other, or
            for labels that lie end to end, give `target_lengths`.
        logits: [utterance, frame, class], before or after log_softmax.
        audio: paths, or (path, start, end) with times in seconds.
        """
        started = time.perf_counter()
        if self._closed.is_set():
            raise ValueError("This run is closed.")
        names = [str(key) for key in (_array(keys).tolist() if hasattr(keys, "shape") else keys)]
        costs, lengths = _array(losses).astype(np.float64), _array(frames).astype(np.int64)
        self._check(len(names), costs, lengths, logits, audio)
        batch = _Batch(names, lengths.tolist(), targets, target_lengths, audio, self._settings["blank"])
        try:
            self._record(int(epoch), int(step), batch, costs)
            self._keep(int(step), batch, costs, logits)
        except OSError as error:
            warnings.warn(f"Training goes on, but the log could not be written: {error}", stacklevel=2)
        self._last_call = time.perf_counter()
        self._spent += self._last_call - started

    def close(self, error: BaseException | None = None) -> None:
        """Ends this rank's part. `error` is what ended the loop, if anything did."""
        if self._closed.is_set() or os.getpid() != self._pid:
            return
        self._closed.set()
        atexit.unregister(self._close_at_exit)
        self._writer.shutdown()
        has_failed = isinstance(error, Exception)
        with suppress(OSError), self._folder.turn():
            self._logits.trim()
            self._folder.publish(self._epoch, self._step)
            state = "finished" if error is None else "stopped"
            self._folder.leave(self._step, state, f"{type(error).__name__}: {error}" if has_failed else None)

    def _close_at_exit(self) -> None:
        self.close(getattr(sys, "last_value", None))

    def _check(self, count: int, costs: NDArray[Any], lengths: NDArray[Any], logits: Values, audio: Values) -> None:
        if costs.shape != (count,):
            raise ValueError(f'There are {count} keys, but losses has the shape {costs.shape}. Use reduction="none".')
        if lengths.shape != (count,) or (audio is not None and len(audio) != count):
            raise ValueError(f"There are {count} keys. Give frames, and any audio, one entry for each.")
        if logits is None or count == 0:
            return
        tokens, longest = self._settings["tokens"], int(lengths.argmax())
        if tokens is None or self._settings["frameSeconds"] is None:
            raise ValueError("Logits can be shown only with their tokens and frame_seconds. Give both to Run.")
        shape: tuple[int, ...] = np.shape(logits[longest]) if len(logits) == count else ()
        if len(shape) != 2 or shape[0] < lengths[longest] or shape[1] != len(tokens):
            raise ValueError(
                f"logits must be [utterance, frame, class], here [{count}, {lengths[longest]} or more, {len(tokens)}]. "
                "Transpose those that ctc_loss takes, count frames after subsampling, and name every class in tokens."
            )

    def _record(self, epoch: int, step: int, batch: _Batch, costs: NDArray[np.float64]) -> None:
        moment = {"stage": _STAGE, "epoch": epoch, "step": step}
        outcomes = [batch.outcome(index, loss) for index, loss in enumerate(costs.tolist())]
        scored = [outcome for outcome in outcomes if outcome["status"] == "scored"]
        frames = sum(outcome["frames"] for outcome in scored)
        self._skipped += len(outcomes) - len(scored)
        with self._folder.turn():
            if self._folder.take_back(epoch, step, batch.keys):
                self._logits.forget_from(step)
            self._folder.append("records.jsonl", [moment | outcome for outcome in outcomes])
            if frames > 0:
                objective = sum(outcome["objective"] for outcome in scored) / frames
                seconds = round((time.perf_counter() - self._last_call) / self._folder.ranks, 6)
                totals = {"frames": frames, "objective": objective, "skipped": self._skipped, "seconds": seconds}
                self._folder.append("steps.jsonl", [{**moment, **totals, "rate": 0}])
                self._skipped = 0
            is_new_epoch, self._epoch, self._step = epoch != self._epoch, epoch, step
            if is_new_epoch:
                planned = self._settings["epochs"]
                self._folder.publish(epoch, step, progress=min(1, max(0, epoch - 1) / planned) if planned else 0)

    def _keep(self, step: int, batch: _Batch, costs: NDArray[np.float64], logits: Values) -> None:
        """Copies what is to be kept, and leaves it to a thread that writes while the next step computes."""
        writing, self._writing = self._writing, None
        self._spent += writing.result() if writing else 0
        # What is not needed is kept only while logging has taken under 0.5% of the time.
        has_time = self._spent < 0.02 + 0.005 * (time.perf_counter() - self._began)
        chosen = (
            [] if logits is None else self._logits.choose(batch.keys, costs / np.maximum(batch.frames, 1), has_time)
        )
        kept = [(digest, bad, _copy_of(logits[index][: batch.frames[index]])) for index, digest, bad in chosen]
        # A target is written when it is first seen, and again if logits are kept for another.
        places = {index for index, _, _ in chosen} | {
            at for at, key in enumerate(batch.keys) if key not in self._described
        }
        given = [(batch.keys[index], batch.target(index), batch.sound(index)) for index in sorted(places)]
        if given:
            self._writing = self._writer.submit(self._write_kept, step, given, kept)

    def _write_kept(
        self, step: int, given: list[tuple[str, Values, Any]], kept: list[tuple[str, float, NDArray[Any]]]
    ) -> float:
        """Returns the seconds of processor time that it took."""
        started, descriptions = time.thread_time(), []
        for key, target, sound in given:
            description = _describe(target, sound, self._settings["blank"])
            version = hash(repr(description))
            if description and self._described.get(key) != version:
                descriptions.append({"key": key, "step": step, **description})
            self._described[key] = version
        with self._folder.turn():
            self._folder.append("utterances.jsonl", descriptions)
        for digest, badness, rows in kept:
            self._logits.keep(digest, step, badness, rows, self._folder.ranks)
        return time.thread_time() - started

    def _beat(self) -> None:
        while not self._closed.wait(max(1, self._folder.ranks / 4)):
            with suppress(OSError), self._folder.turn():
                if not self._closed.is_set():
                    self._folder.publish(self._epoch, self._step)


class _Batch:
    """The arguments of one call. Targets leave the GPU only if one of them is needed."""

    def __init__(
        self, keys: list[str], frames: list[int], targets: Values, lengths: Values, audio: Values, blank: int
    ) -> None:
        self.keys, self.frames = keys, frames
        self._targets, self._lengths, self._audio, self._blank = targets, lengths, audio, blank
        self._rows: list[Any] | None = None
        if targets is not None and lengths is None and len(targets) != len(keys):
            raise ValueError(
                f"There are {len(keys)} keys and {len(targets)} targets. If they lie end to end, give target_lengths."
            )

    def outcome(self, index: int, loss: float) -> Json:
        head = {"key": self.keys[index], "frames": self.frames[index]}
        # zero_infinity turns the loss of a target that cannot fit into 0.
        if loss == 0 or not math.isfinite(loss):
            labels = _describe(self.target(index), None, self._blank).get("labels", [])
            needed = len(labels) + sum(a == b for a, b in zip(labels, labels[1:]))
            if needed > self.frames[index]:
                return {**head, "status": "skipped", "reason": f"needs {needed} frames, has {self.frames[index]}"}
            if loss != 0:
                return {**head, "status": "skipped", "reason": f"has a loss of {loss}"}
        return {**head, "status": "scored", "objective": -loss}

    def target(self, index: int) -> Values:
        if self._targets is None:
            return None
        self._rows = self._rows or self._split()
        row = self._rows[index]
        return row if isinstance(row, str) else _copy_of(row)

    def sound(self, index: int) -> Any:
        return None if self._audio is None else self._audio[index]

    def _split(self) -> list[Any]:
        targets = _array(self._targets) if hasattr(self._targets, "shape") else self._targets
        if self._lengths is None:
            return list(targets)
        lengths = _array(self._lengths).astype(np.int64)
        if len(targets) == 0 or np.ndim(targets[0]) == 0:
            return list(np.split(_array(targets), np.cumsum(lengths))[:-1])
        return [row[:length] for row, length in zip(targets, lengths.tolist())]
