"""Spread work over the machine's cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from opspec.errors import OpspecError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 16
_MAX_CHUNK = 16
_CHUNKS_PER_WORKER = 8

_job: tuple[Callable[[Any], Any], Sequence[Any]]  # Set in each worker as it starts.


def worker_count() -> int:
    """`OPSPEC_JOBS`, or the cores that this process may use."""
    chosen = os.environ.get("OPSPEC_JOBS")
    if chosen:
        if not chosen.isdecimal() or int(chosen) < 1:
            raise OpspecError(f"OPSPEC_JOBS must be a whole number of at least 1, not {chosen!r}")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], *, serial_below: int = 16
) -> Iterator[Result]:
    """`map(function, items)`, in order, in worker processes if there are enough items to pay for starting them.

    The function, the items and the results must be picklable. On Linux the workers are forked, so they inherit
    the items and whatever has been imported.
    """
    workers = min(worker_count(), len(items))
    if workers < 2 or len(items) < serial_below:
        return map(function, items)
    return _in_workers(function, items, workers)


def _in_workers(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    chunk = max(1, min(_MAX_CHUNK, len(items) // (workers * _CHUNKS_PER_WORKER)))
    pool = ProcessPoolExecutor(workers, context, _start_worker, (function, items))
    others = set(multiprocessing.active_children())
    try:
        yield from pool.map(_run, range(len(items)), chunksize=chunk)
    except BrokenProcessPool:
        raise OpspecError("a worker process was killed, perhaps for want of memory; try OPSPEC_JOBS=1") from None
    except BaseException:
        # Ctrl-C, a closed pipe or an error: nobody wants the results that are under way.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    import signal
    import threading

    global _job
    _job = (function, items)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent alone answers Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for work forever."""
    import multiprocessing

    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _run(position: int) -> Any:
    function, items = _job
    return function(items[position])
