import threading

import pytest
from threadpoolctl import threadpool_info

from vicinal.parallel import run, run_blocks, stream, threads


def test_tasks_really_share_threads_and_may_nest():
    meeting, seen = threading.Barrier(3, timeout=20), []

    def task():
        meeting.wait()
        run_blocks(lambda start, stop: seen.extend(range(start, stop)), 10, 3)

    with threads(3):
        run([task] * 3)
    assert sorted(seen) == sorted(list(range(10)) * 3)


def test_an_error_stops_the_rest_and_reaches_the_caller():
    done = []
    with threads(1), pytest.raises(ZeroDivisionError):
        run([lambda: done.append(1), lambda: 1 / 0, lambda: done.append(2)])
    assert done == [1]


def test_blas_is_serial_within_and_restored_after():
    import numpy  # noqa: F401

    def counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before = counts()
    with threads():
        with threads():
            pass
        assert set(counts()) <= {1}
    assert counts() == before


def test_stream_keeps_order_and_reads_only_a_little_ahead():
    source = iter(range(1000))
    results = stream(lambda number: number * 2, source, 2)
    assert [next(results) for _ in range(3)] == [0, 2, 4]
    assert next(source) < 20
