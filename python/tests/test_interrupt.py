"""Each piece of work here is far too long to finish, so a test passes only if Ctrl-C ends it."""

import signal
import subprocess
import sys
import time

import pytest

import niwaki

PATIENCE = 60
ENDLESS = (
    'controller = "reactive"\npopulation = 10\nevaluations = 1_000_000_000\n'
    "length = 60\ntime_limit = 10\nthreads = 1\n"
)
# The signal comes from a Python thread, which cannot run while native work holds the GIL.
HOST = """
import os, signal, threading, niwaki
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.7, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    niwaki.{call}
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "s.toml").write_text(ENDLESS)


@pytest.mark.parametrize(
    "call",
    [
        "evolve('out', settings='s.toml')",
        "study('s.toml', 'out')",
        "score('RunRightSafe', range(1000, 101000), difficulties='0-8', threads=1)",
        "prune('RunRightSafe', range(1000, 101000), difficulties='0-8', threads=1)",
        "explain('RunRightSafe', range(1000, 101000), difficulties='0-8', threads=1)",
    ],
)
def test_other_threads_run_and_ctrl_c_stops_the_library(call):
    host = [sys.executable, "-c", HOST.format(call=call)]
    assert subprocess.check_output(host, text=True, timeout=PATIENCE) == "stopped\n"


def interrupted(words, has_begun, by=signal.SIGINT):
    # A child would inherit an ignored SIGINT, as in a shell's background job.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    child = subprocess.Popen(words, stderr=subprocess.PIPE, text=True)
    signal.signal(signal.SIGINT, before)
    with child:
        try:
            deadline = time.monotonic() + PATIENCE
            while not has_begun() and child.poll() is None and time.monotonic() < deadline:
                time.sleep(0.02)
            child.send_signal(by)
            errors = child.communicate(timeout=PATIENCE)[1]
        finally:
            child.kill()
    return child.returncode, errors


def test_the_command_saves_its_run_on_ctrl_c(script, tmp_path):
    words = [script, "evolve", "--settings", "s.toml", "--out", "out"]
    status, errors = interrupted(words, (tmp_path / "out/checkpoint.json").exists)
    assert status == 130 and "niwaki resume out" in errors and "Traceback" not in errors
    assert not niwaki.load_run("out").finished


@pytest.mark.parametrize("by", ["SIGTERM", "SIGHUP"])
def test_other_signals_save_the_run_and_end_the_workers(script, tmp_path, by):
    # Workers share the pipe that `interrupted` reads to its end, so it waits for them too.
    line = "evolve --game gym:Pendulum-v1 --threads 2 --total-steps 9000000000 --out out"
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    status, errors = interrupted(
        [script, *line.split()], (tmp_path / "out/checkpoint.json").exists, getattr(signal, by)
    )
    signal.signal(signal.SIGHUP, before)
    assert status == 130 and "niwaki resume out" in errors


def test_ctrl_c_is_heard_during_validation(script, tmp_path):
    line = f"evolve --out {tmp_path}/out --population 4 --validation 100000 --evaluations 9000000"
    saved = tmp_path / "out/checkpoint.json"
    status, _ = interrupted(
        [script, *line.split()], lambda: saved.exists() and time.time() > saved.stat().st_mtime + 1
    )
    assert status == 130 and not niwaki.load_run(tmp_path / "out").history


def test_ctrl_c_ends_a_command_that_saves_nothing(script):
    begins = time.monotonic() + 1.5
    line = "eval RunRightSafe --seeds 1000-100999 --difficulties 0-8 --threads 1"
    status, _ = interrupted([script, *line.split()], lambda: time.monotonic() > begins)
    assert status == -signal.SIGINT


def test_the_command_passes_on_its_exit_status(script):
    done = subprocess.run([script, "show", "none.bt"], check=False, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("error: cannot read none.bt")
