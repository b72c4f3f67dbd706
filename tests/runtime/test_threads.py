import subprocess
import sys
import time
from itertools import count, islice

import pytest

from tawny.runtime.threads import map_in_order


def test_results_keep_their_order_and_the_input_is_read_lazily():
    def slow_for_even(number):
        time.sleep(0.01 * (number % 2 == 0))
        return number

    numbers = count()
    assert list(islice(map_in_order(slow_for_even, numbers, threads=3), 9)) == list(range(9))
    assert next(numbers) <= 9 + 3


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal to a thread")
@pytest.mark.parametrize(
    "wait",
    [
        "list(map_in_order(partial(os.read, reader), [1], 2))",
        "read_bytes(Path(f'/dev/fd/{reader}'))",
    ],
    ids=["for a thread", "for input"],
)
def test_ctrl_c_ends_a_wait_though_polars_has_its_own_handler(wait):
    code = f"""if True:
        import os, signal, threading
        from functools import partial
        from pathlib import Path
        signal.signal(signal.SIGINT, signal.default_int_handler)
        import polars
        from tawny.io.text import read_bytes
        from tawny.runtime.threads import map_in_order
        reader, writer = os.pipe()
        interrupt = partial(signal.pthread_kill, threading.get_ident(), signal.SIGINT)
        try:
            threading.Timer(0.2, interrupt).start()
            {wait}
        except KeyboardInterrupt:
            print("interrupted")
            os.close(writer)
    """
    assert subprocess.check_output([sys.executable, "-c", code], timeout=60) == b"interrupted\n"
