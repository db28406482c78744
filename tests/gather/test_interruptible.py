import os
import signal
import sys
from functools import partial

import numpy as np
import plain_gathering as plain
import psutil
import pytest
import waykin as wk
from waykin.gather import exact
from waykin.gather.interruptible import in_child_process


def test_a_slow_program_is_finished_by_a_child(monkeypatch):
    matrix = plain.matrix_of(np.random.default_rng(1).random((24, 2)))
    expected, calls = wk.k_gather(matrix, k=5, exact=True), []

    def counting(call):
        calls.append(call)
        return in_child_process(call)

    monkeypatch.setattr(exact, "_PATIENCE", 0)
    monkeypatch.setattr(exact, "in_child_process", counting)
    assert np.array_equal(wk.k_gather(matrix, k=5, exact=True).labels, expected.labels)
    assert calls


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_child():
    before = set(psutil.Process().children())
    code = f"import os, time; os.kill({os.getpid()}, {signal.SIGINT:d}); time.sleep(20)"
    with pytest.raises(KeyboardInterrupt):
        in_child_process(partial(exec, code))
    assert set(psutil.Process().children()) <= before


def test_a_child_may_print_and_its_failure_is_named():
    assert in_child_process(partial(eval, "print('noise') or 7")) == 7
    with pytest.raises(RuntimeError, match=r"status 1\. ZeroDivisionError"):
        in_child_process(partial(divmod, 1, 0))
