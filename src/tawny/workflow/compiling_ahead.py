"""Compiling the later stages' kernels on a spare core, while the first stages run."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tawny.runtime.kernel_cache import cache_folder
from tawny.runtime.threads import thread_count


def compile_ahead(threads: int) -> None:
    """Start warm_up.py, once for each cache, and leave it to end by itself.

    Nothing waits for it: a stage compiles whatever it does not find in the cache.
    """
    if thread_count(threads) == 1:
        return
    folder = cache_folder().absolute()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "warm-up-started").touch(exist_ok=False)
        process = subprocess.Popen(
            [sys.executable, "-m", "tawny.workflow.warm_up"],
            cwd=Path(__file__).parents[2],  # so that it imports this copy of tawny
            env=os.environ | {"NUMBA_CACHE_DIR": str(folder.parent)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        # It is only for a core that has nothing else to do.
        if sys.platform == "linux":
            os.sched_setscheduler(process.pid, os.SCHED_IDLE, os.sched_param(0))
        elif sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, process.pid, 19)
