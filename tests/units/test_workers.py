import threading

import pytest

from app.extension.workers import Workers


def test_jobs_that_follow_each_other_share_a_thread_even_after_a_failure():
    workers = Workers(1)
    first = workers.start(threading.get_ident).result(10)
    with pytest.raises(ZeroDivisionError):
        workers.start(lambda: 1 / 0).result(10)
    assert {workers.start(threading.get_ident).result(10) for _ in range(200)} == {first}


def test_a_job_is_refused_while_every_thread_is_stuck():
    workers, released = Workers(2), threading.Event()
    stuck = [workers.start(released.wait) for _ in range(2)]
    assert workers.start(int) is None
    released.set()
    assert all(job.result(10) for job in stuck)
    assert workers.start(int).result(10) == 0
