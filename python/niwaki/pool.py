"""Spreads batches of episodes over processes, or over any executor."""

from __future__ import annotations

import io
import marshal
import math
import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from types import CodeType
from typing import Any

from niwaki import _native
from niwaki.faults import Failure
from niwaki.task_episodes import Game, Job, Results, Session, Work, do_chunk

CHUNKS_A_PROCESS = 2
# The size of a user's executor is unknown, and it may be a cluster.
CHUNKS_AN_EXECUTOR = 256
IDLE_SECONDS = 60


class Pool:
    """Where a task's episodes are played. Its own processes start when first needed."""

    def __init__(self, processes: int | None, executor: Executor | None) -> None:
        self._processes = processes
        self._given = executor
        self._own: Executor | None = None
        self._count = 0
        self._chunks_a_process = CHUNKS_A_PROCESS
        self._sent = b""
        self._session: Session | None = None
        self._lock = threading.RLock()

    @contextmanager
    def looking(self, game: Game) -> Iterator[Any]:
        """Lends an environment in this process, which is kept if episodes are played here."""
        with self._lock:
            session = self._session = self._session or Session(game)
            try:
                yield session.env
            finally:
                if self._processes != 1:
                    session.close()

    def adopt(self, game: Game, env: Any) -> None:
        """Keeps an open environment if episodes are played in this process, and else closes it."""
        self._session = Session(game)
        self._session.adopt(env)
        if self._processes != 1:
            self._session.close()

    def suit_vectors(self, is_alone: bool) -> None:
        """Gives each process one large chunk and, unless told otherwise, uses just this one."""
        self._chunks_a_process = 1
        if is_alone and self._processes is None:
            self._processes = 1

    def do(self, game: Game, work: Work, jobs: Sequence[Job], processes: int) -> Results:
        """Does the work for each job, in order. `processes` wins over its own number, unless 0."""
        chunks = self._chunks(processes)
        if self._given is not None:
            return _spread(self._given, chunks, self._pickled(game), work, jobs)
        if chunks == 1:
            with self._lock:
                self._session = self._session or Session(game)
                return work(self._session, jobs)
        pickled = self._pickled(game)
        try:
            return _spread(
                self._started(chunks // self._chunks_a_process), chunks, pickled, work, jobs
            )
        except BaseException:
            self.close(kill=True)
            raise

    def refresh(self) -> None:
        """Sends the game anew with the next batch: what its functions refer to may have changed."""
        self._sent = b""

    def _pickled(self, game: Game) -> bytes:
        self._sent = self._sent or pickle_for_workers(game)
        return self._sent

    def _chunks(self, processes: int) -> int:
        if self._given is not None:
            return CHUNKS_AN_EXECUTOR
        if (processes or self._processes) == 1:
            return 1
        import loky

        return self._chunks_a_process * (processes or self._processes or int(loky.cpu_count()))

    def _started(self, count: int) -> Executor:
        import loky

        with self._lock:
            if self._own is None or count != self._count:
                self.close()
                self._count = count
                self._own = loky.ProcessPoolExecutor(
                    count,
                    timeout=IDLE_SECONDS,
                    initializer=_prepare_worker,
                    initargs=(os.getpid(),),
                )
            return self._own

    def close(self, *, kill: bool = False) -> None:
        """Ends its own environment and processes; with ``kill``, in the middle of an episode."""
        if self._session is not None:
            self._session.close()
        own, self._own = self._own, None
        if own is not None:
            own.shutdown(kill_workers=kill)  # type: ignore[call-arg]

    def __reduce__(self) -> tuple[Any, ...]:
        return Pool, (self._processes, None), {"_chunks_a_process": self._chunks_a_process}


def _prepare_worker(parent: int) -> None:
    # Terminals and schedulers signal the workers too, but it is for their parent to end them.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)
    _end_with(parent)
    if hasattr(os, "register_at_fork"):
        worker = os.getpid()
        os.register_at_fork(after_in_child=lambda: _prepare_fork(worker))


def _prepare_fork(worker: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _end_with(worker)


def _end_with(parent: int) -> None:
    """Ends this process when its parent has died."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()


def _has_lost_a_worker(executor: Executor) -> bool:
    """A pool waits for a dead worker's pipe to close, which a forked child can keep open."""
    workers = list((getattr(executor, "_processes", None) or {}).values())
    return any(worker.exitcode for worker in workers)


def pickle_for_workers(game: object) -> bytes:
    """Pickles a game or a task, lambdas and all."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, part: object) -> Any:
            # Code keeps the name of its file, for tracebacks.
            if isinstance(part, CodeType):
                return marshal.loads, (marshal.dumps(part),)
            return super().reducer_override(part)

    try:
        Pickler(file := io.BytesIO()).dump(game)
        return file.getvalue()
    except Exception as error:
        raise TypeError(
            f"the task's functions cannot be sent to other processes ({error}); make such objects "
            "inside `make_env`, or pass `processes=1`"
        ) from error


def _spread(
    executor: Executor, chunks: int, game: bytes, work: Work, jobs: Sequence[Job]
) -> Results:
    size = max(1, math.ceil(len(jobs) / chunks))
    futures: list[Future[Results | Failure]] = []
    outcomes: Results = []
    try:
        for start in range(0, len(jobs), size):
            futures.append(executor.submit(do_chunk, game, work, jobs[start : start + size]))
        for future in futures:
            # An endless wait would not notice Ctrl-C on Windows, or one that another thread got.
            while not future.done():
                wait([future], timeout=0.1)
                _native.check_stop()
                if _has_lost_a_worker(executor):
                    raise BrokenExecutor
            result = future.result()
            if isinstance(result, Failure):
                result.throw()
            outcomes += result
    except BrokenExecutor as error:
        raise RuntimeError(
            "a worker process died while playing episodes: the environment crashed, or the system "
            "killed it. A run can be resumed; `processes=1` plays in this process, for debugging"
        ) from error
    finally:
        # The pool's own processes are killed instead, which loky cannot do after a cancellation.
        if not type(executor).__module__.startswith("loky."):
            for future in futures:
                future.cancel()
    return outcomes
