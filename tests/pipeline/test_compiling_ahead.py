import os
import subprocess
import sys
from unittest.mock import Mock

import numba

from tawny.workflow import compiling_ahead

LIST_NEW_KERNELS = """
import sys
from tawny import train
from tawny.runtime.kernel_cache import KernelCache
from tawny.workflow.warm_up import warm_up

warm_up()
load = KernelCache.load_overload
KernelCache.load_overload = lambda self, *others: print(self._name) or load(self, *others)
train(sys.argv[1]).tag("Kalo Mira left.")
"""


def test_it_starts_once_for_a_cache_and_never_on_one_thread(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(subprocess, "Popen", start := Mock())
    for lower_priority in ("sched_setscheduler", "setpriority"):
        monkeypatch.setattr(os, lower_priority, Mock(), raising=False)
    compiling_ahead.compile_ahead(threads=1)
    assert start.call_count == 0
    compiling_ahead.compile_ahead(threads=2)
    compiling_ahead.compile_ahead(threads=2)
    assert start.call_count == 1
    assert start.call_args.kwargs["env"]["NUMBA_CACHE_DIR"] == str(tmp_path)


def test_the_warm_up_leaves_real_training_nothing_to_compile(folder):
    command = [sys.executable, "-c", LIST_NEW_KERNELS, folder / "eng.train"]
    left = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert left == []
