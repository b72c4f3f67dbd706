"""Time and peak memory of whole processes.

A child's peak memory starts from its parent's, so nothing here imports the library.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
PYTHON = Path(sys.executable)
TAWNY, DVC = PYTHON.with_name("tawny"), PYTHON.with_name("dvc")
REPEATS = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(*command, folder=None, **variables):
    path = f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | {k: str(v) for k, v in variables.items()}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=messages, cwd=folder, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            sys.exit(f"{command[0]} failed:\n{messages.read()[-2000:]}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(seconds, megabytes, output.read())


def typical(*commands):
    """Each short command's median cost, taken in turns after a run that fills Numba's cache."""
    rounds = [[measure(*command) for command in commands] for _ in range(1 + REPEATS)][1:]
    return [
        costs[0]._replace(seconds=median(cost.seconds for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]


def f1(gold, predicted):
    return json.loads(measure(TAWNY, "score", gold, predicted, "--json").output)["f1"]


def heading(title, ratio):
    print(f"\n| {title} | Seconds | MB | Quality | {ratio} |\n|---|---|---|---|---|", flush=True)


def row(name, cost, quality="", ratio=None):
    seconds = f"{cost.seconds:.{2 if cost.seconds < 10 else 0}f}"
    ratio = "" if ratio is None else f"{ratio:.{2 if ratio < 10 else 0}f}"
    print(f"| {name} | {seconds} | {cost.megabytes:,.0f} | {quality} | {ratio} |", flush=True)
