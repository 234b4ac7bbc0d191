#!/usr/bin/env python3
"""Builds native/ with CMake alone, checks the kernels on this machine's GPU, and times them beside PyTorch.

It needs nvcc, CMake and a C++ compiler, but no network. With Node and a built package it also trains a job. The exit
status is 1 if a check fails or the two sides disagree.
"""

import argparse
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NATIVE = ROOT / "native"
# PyTorch's float32 CTC and two updates of a deep network leave about this much between the losses.
LOSS_TOLERANCE = 1e-3
# Rounding errors grow over an epoch's updates.
EPOCH_TOLERANCE = 2e-2


def run(*command) -> str:
    """Returns what the command prints, and ends the script if it fails."""
    print("$", *command, file=sys.stderr, flush=True)
    result = subprocess.run([str(part) for part in command], stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}\nThat command failed.")
    return result.stdout


def build(folder: Path, targets: list, *settings: str) -> None:
    run("cmake", "-S", NATIVE, "-B", folder, *settings)
    run("cmake", "--build", folder, "--config", "Release", "--parallel", os.cpu_count(), "--target", *targets)


def stage() -> None:
    # GoogleTest is staged as source, which is downloaded unless the system has it.
    download = [] if Path("/usr/src/googletest").is_dir() else ["-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON"]
    folder = NATIVE / "build-staging"
    build(folder, ["stage_libraries"], "-DLATTICEWORK_CUDA=OFF", *download)
    shutil.rmtree(folder)
    print(f"Copy {NATIVE / 'build-libraries'} along with the sources.")


def check(name: str, *command) -> list:
    """A row of the table of checks. A run in which no test was chosen is a failure."""
    print("$", *command, file=sys.stderr, flush=True)
    result = subprocess.run([str(part) for part in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    passed = re.search(r"\[  PASSED  \] ([1-9]\d*)", result.stdout)
    if result.returncode == 0 and passed:
        return [name, f"passed {passed[1]} tests"]
    print(result.stdout[-4000:], file=sys.stderr)
    return [name, "FAILED"]


def checks(tests: Path, device: str) -> list:
    suite = [tests, "--gtest_brief=1"]
    if device == "cpu":
        return [check("Every kernel", *suite)]
    commands = [("Every kernel", *suite, "--gtest_filter=*/cuda_*")]
    sanitizer = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    # The large cases have strips of a trellis, which the small ones lack.
    chosen = "--gtest_filter=*/cuda_without_cublas_float32_dense:LargeKernel.CtcHasMore*/cuda_float32_dense"
    for tool in ("memcheck", "racecheck", "synccheck") if sanitizer else ():
        commands.append((f"compute-sanitizer {tool}", sanitizer, "--tool", tool, "--error-exitcode", 1, *suite, chosen))
    with ThreadPoolExecutor() as pool:
        rows = list(pool.map(lambda command: check(*command), commands))
    return rows if sanitizer else [*rows, ["compute-sanitizer", "not run: it is not installed"]]


def measurements(*command) -> list:
    return [json.loads(line) for line in run(*command).splitlines()]


def compare(ours: dict, peers: list) -> list:
    """A row of the table of times, beside the fastest of PyTorch's ways to do the same work."""
    row = [ours["name"], f"{ours['seconds'] * 1000:.3f}", f"{ours['frames'] / ours['seconds']:,.0f}"]
    peer = min((each for each in peers if each["name"] == ours["name"]), key=lambda each: each["seconds"], default=None)
    if peer is None:
        return row + [""] * 4
    agrees = abs(ours["loss"] - peer["loss"]) <= LOSS_TOLERANCE * abs(peer["loss"])
    losses = "agree" if agrees else f"FAILED: {ours['loss']} and {peer['loss']}"
    return row + [f"{peer['seconds'] * 1000:.3f}", f"{peer['seconds'] / ours['seconds']:.2f}", losses, peer["device"]]


def lf_mmi_epoch(device: str) -> dict[str, float]:
    """The recipe on the bundled corpus, with one epoch a stage, in plain float32."""
    demo = ROOT / "resources/demo"
    settings = [f"train={demo / 'train'}", f"lexicon={demo / 'lexicon.txt'}", "epochs=1", "products=exact"]
    with tempfile.TemporaryDirectory() as folder:
        command = ["train", "lf-mmi", "--out", Path(folder) / "run", "--device", device, "--json", "--set", *settings]
        summary = json.loads(run("node", ROOT / "electron/cli/latticework.js", *command))
    epoch: dict[str, float] = summary["stages"][-1]["epochs"][0]
    return epoch


def check_job(device: str) -> list[str]:
    """A row of the table of checks."""
    name = "An epoch of lf-mmi"
    if not shutil.which("node") or not all((ROOT / folder).is_dir() for folder in ("dist/native", "node_modules")):
        return [name, "not run: it needs Node, and the dist and node_modules folders of a build"]
    ours, reference = lf_mmi_epoch(device), lf_mmi_epoch("cpu")
    objectives = f"an objective of {ours['objective']:.5f}, where the CPU has {reference['objective']:.5f}"
    if abs(ours["objective"] / reference["objective"] - 1) > EPOCH_TOLERANCE:
        return [name, f"FAILED: {objectives}"]
    return [name, f"{ours['frames'] / ours['seconds']:,.0f} frames/s, with {objectives}"]


def print_table(header: list, rows: list) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    print()
    for row in (header, ["-" * width for width in widths], *rows):
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |", flush=True)


def report(device: str) -> int:
    folder = NATIVE / "build-report"
    build(folder, ["latticework_tests", "latticework_bench"], f"-DLATTICEWORK_CUDA={'ON' if device == 'cuda' else 'OFF'}")
    ours = measurements(folder / "bin/latticework_bench", device)
    has_peer = importlib.util.find_spec("torch") is not None
    peers = measurements(sys.executable, NATIVE / "bench/pytorch_peer.py", device) if has_peer else []
    time_rows = [compare(each, peers) for each in ours]

    print(ours[0]["device"] + ("" if has_peer else ". This Python has no PyTorch to compare with."))
    print_table(["Work", "ms", "Frames/s", "Peer's ms", "Times as fast", "Losses", "Peer"], time_rows)
    check_rows = [*checks(folder / "bin/latticework_tests", device), check_job(device)]
    print_table(["Check", "Result"], check_rows)
    return int(any(cell.startswith("FAILED") for row in check_rows + time_rows for cell in row))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stage", action="store_true", help="only copy Highway and GoogleTest into native/build-libraries")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu tries this script without a GPU")
    options = parser.parse_args()
    if not shutil.which("cmake"):
        sys.exit("CMake is not installed.")
    sys.exit(stage() if options.stage else report(options.device))
