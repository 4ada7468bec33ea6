"""Studies and episodes on a Ray cluster. It needs the extra ``ray``."""

from __future__ import annotations

import concurrent.futures
import contextlib
import importlib
import logging
import os
import pickle
import socket
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar
from urllib.parse import urlsplit

from niwaki import _native
from niwaki._native import NiwakiError
from niwaki.pool import pickle_for_workers
from niwaki.results import StudyProgress
from niwaki.saved import split_game

try:
    import ray
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        "a cluster needs Ray, which `pip install ray` adds", name="ray"
    ) from missing

__all__ = ["RayExecutor", "run_study"]

_P = ParamSpec("_P")
_T = TypeVar("_T")

# How often a task is done again after its worker was lost. An exception is never retried.
_RETRIES = 10
_KNOCK_SECONDS = 10
_LONG = 10_000


class _Connection:
    """A process has one connection to Ray. Its last user closes it, unless the caller made it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._is_ours = False

    @contextlib.contextmanager
    def use(self, address: str) -> Iterator[None]:
        with self._lock:
            if not ray.is_initialized():
                _connect(address)
                self._is_ours = True
            elif address != "auto" and "://" not in address:
                known = ray.get_runtime_context().gcs_address
                if known != address:
                    message = f"this process is connected to Ray at {known}; {address} is not used"
                    warnings.warn(message, stacklevel=4)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._is_ours and not self._users:
                    self._is_ours = False
                    ray.shutdown()


_CONNECTION = _Connection()


def _connect(address: str) -> None:
    try:
        if address != "auto":
            _knock(address)
        ray.init(address, logging_level=logging.WARNING)
    except RuntimeError as cause:
        fault = f"cannot use Ray at `{address}`, whose nodes need this process's versions of Ray and Python"
        raise NiwakiError(f"{fault}: {cause}") from cause
    except (OSError, ValueError) as cause:
        raise NiwakiError(f"cannot reach Ray at `{address}`: {cause}") from cause


def _knock(address: str) -> None:
    """Ray itself waits for minutes at an address where nothing listens."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not parts.hostname or not parts.port:
        raise ValueError("an address is `auto` or HOST:PORT")
    socket.create_connection((parts.hostname, parts.port), _KNOCK_SECONDS).close()


def _do_job(job: str, pickled_task: bytes | None, threads: int) -> dict[str, bytes]:
    if pickled_task is None:
        return _native.do_job(None, job, threads)
    with pickle.loads(pickled_task) as task:
        task._host.game.register()
        return _native.do_job(task, job, threads)


def _put(task: Any) -> Any:
    """Puts a task into Ray's store, where every run of it finds it."""
    return None if task is None else ray.put(pickle_for_workers(task))


def run_study(
    file: str | os.PathLike[str],
    out: str | os.PathLike[str],
    address: str = "auto",
    progress: Callable[[StudyProgress], object] | None = None,
    *,
    game: Any = None,
    threads: int | None = None,
) -> None:
    """Does the runs that the directory ``out`` lacks, one Ray task a run.

    Each run is saved as it arrives, so after Ctrl-C or an error the same call goes on from there.

    Args:
        file: the study file. Only this process reads it.
        out: a new or empty directory, or a study to go on with.
        address: ``"auto"`` or ``"HOST:PORT"``. A connection made by ``ray.init`` is used as it is.
        progress: called after each run that arrives.
        game: a `GymTask`, or what ``--game`` takes, in place of the file's. It is sent along.
        threads: the cores that a run takes; the file's ``threads``, or else one.
    """
    if threads is not None and threads < 0:
        raise NiwakiError(f"`threads` cannot be {threads}")
    with contextlib.ExitStack() as stack:
        given, named = split_game(game)
        jobs = _native.Jobs(given, file, out, {"game": named})
        stack.callback(jobs.close)
        pending = jobs.pending()
        if not pending:
            return
        stack.enter_context(_CONNECTION.use(address))
        cores = (jobs.threads if threads is None else threads) or 1
        _warn_if_too_wide(cores)
        task = _remote().options(num_cpus=cores, max_retries=_RETRIES)
        running: dict[Any, tuple[str, int, str]] = {}
        stack.callback(_cancel, running)
        stored = {game: _put(game) for game in {entry[3] for entry in pending}}
        for name, evaluations, job, its_game in pending:
            handle = task.remote(_pickled(_do_job, {}), job, stored[its_game], cores)
            running[handle] = name, evaluations, job
        spent = jobs.evaluations - sum(entry[1] for entry in pending)
        while running:
            for arrived in ray.wait(list(running), timeout=0.2)[0]:
                name, evaluations, job = running.pop(arrived)
                try:
                    files = ray.get(arrived)
                except ray.exceptions.RayError as cause:
                    raise NiwakiError(f"the run {name} failed on Ray: {cause}") from cause
                jobs.install(job, files)
                spent += evaluations
                if progress is not None:
                    finished = jobs.runs - len(running)
                    progress(StudyProgress(spent, jobs.evaluations, finished, jobs.runs, name))


def _warn_if_too_wide(cores: int) -> None:
    """It is no error, since a cluster can grow."""
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    if not any(node["Alive"] and node["Resources"].get("CPU", 0) >= cores for node in nodes):
        message = f"no node has the {cores} CPU(s) that a run takes; waiting for one to join"
        warnings.warn(message, stacklevel=3)


def _cancel(running: dict[Any, Any]) -> None:
    # The last first, or the workers that come free would begin them.
    for task in reversed(running):
        ray.cancel(task)


def _pickled(function: Callable[..., Any], kwargs: dict[str, Any]) -> bytes:
    pickled: bytes = ray.cloudpickle.dumps((function, kwargs))  # type: ignore[no-untyped-call]
    return pickled


def _remote() -> Any:
    """Ray's task for a pickled function with its keywords. It travels as code, so that any worker can run it."""
    ours = _native.__version__

    def call(pickled: bytes, *args: Any) -> Any:
        try:
            theirs = f"niwaki {importlib.import_module('niwaki._native').__version__}"
        except ImportError:
            theirs = "no niwaki"
        if theirs != f"niwaki {ours}":
            raise RuntimeError(
                f"the worker has {theirs}, and the driver {ours}; install one version on every node"
            )
        function, kwargs = pickle.loads(pickled)
        return function(*args, **kwargs)

    return ray.remote(call)


class RayExecutor(concurrent.futures.Executor):
    """Runs each call as a Ray task, and again elsewhere if its worker is lost.

    An exception in a call comes back as an instance of its class, with the worker's traceback.

    Args:
        address: ``"auto"`` or ``"HOST:PORT"``. A connection made by ``ray.init`` is used as it is.
        retries: how often a call is done again after its worker was lost.
        options: Ray's options for each task, such as ``num_cpus=2``.
    """

    def __init__(self, address: str = "auto", *, retries: int = _RETRIES, **options: Any) -> None:
        self._task: Any = _remote().options(max_retries=retries, **options)
        self._lock = threading.Lock()
        self._pending: set[Future[Any]] = set()
        self._is_open = True
        self._stored: tuple[bytes, Any] = b"", None
        self._connection = contextlib.ExitStack()
        self._connection.enter_context(_CONNECTION.use(address))

    def submit(self, fn: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> Future[_T]:
        """Schedules ``fn(*args, **kwargs)``. The future can be cancelled until it is done."""
        future: Future[_T] = Future()
        with self._lock:
            if not self._is_open:
                raise RuntimeError("cannot schedule new futures after shutdown")
            task = self._task.remote(_pickled(fn, kwargs), *map(self._shared, args))
            self._pending.add(future)
        # A future keeps its callbacks, and so would keep the result in Ray's store.
        held = [task]

        def forget(_: Future[_T]) -> None:
            with self._lock:
                self._pending.discard(future)
            task = held.pop()
            if future.cancelled():
                future.set_running_or_notify_cancel()
                # A gentler cancel is a SIGINT, which a cluster started in the background ignores.
                ray.cancel(task, force=True)

        def deliver(outcome: Future[_T]) -> None:
            with contextlib.suppress(concurrent.futures.InvalidStateError):  # it was cancelled
                if (error := outcome.exception()) is None:
                    future.set_result(outcome.result())
                else:
                    future.set_exception(error)

        future.add_done_callback(forget)
        task.future().add_done_callback(deliver)
        return future

    def _shared(self, argument: Any) -> Any:
        """Long bytes, such as the pickled task in every chunk, go into Ray's store once."""
        if not isinstance(argument, bytes) or len(argument) < _LONG:
            return argument
        if argument != self._stored[0]:
            self._stored = argument, ray.put(argument)
        return self._stored[1]

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Takes no more calls. With ``wait``, it also gives up its connection once all are done."""
        with self._lock:
            self._is_open = False
            pending = list(self._pending)
        if cancel_futures:
            for future in pending:
                future.cancel()
        if wait:
            concurrent.futures.wait(pending)
            self._connection.close()
