"""Spreads batches of episodes over processes, or over any executor."""

from __future__ import annotations

import math
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import closing, contextmanager
from functools import partial

from niwaki.task_episodes import Failure, Game, Job, Outcome, Table, annotate, play_chunk

Play = Callable[[Sequence[Job]], list[Outcome]]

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

    @contextmanager
    def playing(self, game: Game) -> Iterator[Play]:
        """Gives a function that plays a batch, and returns the outcomes in its order."""
        if self._given is not None:
            yield partial(_spread, self._given, CHUNKS_AN_EXECUTOR, _pickled(game))
        elif self._processes == 1:
            with closing(Table(game)) as table:
                yield partial(_play_here, table)
        else:
            import loky

            pickled, count = _pickled(game), self._processes or loky.cpu_count()
            self._own = self._own or loky.ProcessPoolExecutor(
                count, timeout=IDLE_SECONDS, initializer=_ignore_interrupts
            )
            try:
                yield partial(_spread, self._own, CHUNKS_A_PROCESS * count, pickled)
            except BaseException:
                self.close(kill=True)
                raise

    def close(self, *, kill: bool = False) -> None:
        """Ends the pool's own processes; with ``kill``, in the middle of an episode."""
        own, self._own = self._own, None
        if own is not None:
            own.shutdown(kill_workers=kill)  # type: ignore[call-arg]

    def __reduce__(self) -> tuple[type[Pool], tuple[int | None, None]]:
        return Pool, (self._processes, None)


def _ignore_interrupts() -> None:
    """A terminal sends Ctrl-C to the workers too, but it is for their parent to end them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _pickled(game: Game) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(game))
    except Exception as error:
        raise TypeError(
            f"the task's functions cannot be sent to other processes ({error}); make such objects "
            "inside `make_env`, or pass `processes=1`"
        ) from error


def _play_here(table: Table, jobs: Sequence[Job]) -> list[Outcome]:
    try:
        return table.play(jobs)
    except Exception as error:
        annotate(error, table.game.name(table.playing))
        raise


def _spread(executor: Executor, chunks: int, game: bytes, jobs: Sequence[Job]) -> list[Outcome]:
    # Trees share steps only within a chunk, so an episode is kept together.
    ordered = sorted(jobs, key=lambda job: (job[1:], job[0]))
    size = max(1, math.ceil(len(jobs) / chunks))
    futures: list[Future[list[Outcome] | Failure]] = []
    outcomes: list[Outcome] = []
    try:
        for start in range(0, len(jobs), size):
            futures.append(executor.submit(play_chunk, game, ordered[start : start + size]))
        for future in futures:
            # An endless wait would not notice Ctrl-C on Windows, or one that another thread got.
            while not future.done():
                wait([future], timeout=0.1)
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
    known = dict(zip(ordered, outcomes, strict=True))
    return [known[job] for job in jobs]
