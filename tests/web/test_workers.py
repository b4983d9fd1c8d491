import multiprocessing
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from kaiki import FitError
from kaiki.web.workers import Workers

ENDLESS = partial(sum, range(10**15))  # in C, where no thread could be interrupted


@pytest.fixture
def workers():
    workers = Workers(60, os.getpid)
    yield workers
    workers.close()


def is_running(pid):
    return pid in [child.pid for child in multiprocessing.active_children()]


def test_a_fit_past_its_limit_loses_its_process(workers):
    pid = workers.run(os.getpid, threading.Event())
    workers.seconds = 0.2
    with pytest.raises(FitError, match="command line has no time limit"):
        workers.run(ENDLESS, threading.Event())
    assert not is_running(pid)


def test_a_slow_fit_holds_up_no_other_and_stops_once_it_is_abandoned(workers):
    abandoned = threading.Event()
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(workers.run, ENDLESS, abandoned)
        assert workers.run(partial(sum, range(5)), threading.Event()) == 10
        assert not slow.done()
        abandoned.set()
        assert isinstance(slow.exception(30), FitError)


def test_a_process_that_dies_is_reported_and_replaced(workers):
    with pytest.raises(FitError, match="unexpectedly"):
        workers.run(partial(os._exit, 1), threading.Event())
    assert workers.run(partial(sum, range(5)), threading.Event()) == 10
