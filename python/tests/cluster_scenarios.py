"""Tests on a real Ray cluster. `test_cluster.py` runs them, in a network namespace."""

import concurrent.futures
import json
import os
import signal
import socket
import subprocess
import sys
import time

import gymnasium
import pytest
import ray
from ray.cluster_utils import Cluster

import niwaki
from niwaki.cluster import RayExecutor

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    pytest.exit("run these through test_cluster.py, which cuts Ray off from the network", 1)

NODE = {
    "num_cpus": 1,
    "node_ip_address": "127.0.0.1",
    "include_dashboard": False,
    "object_store_memory": 80 * 2**20,
}
STUDY = """
schedule = ["single", "slide"]
population = 10
evaluations = 100
difficulties = "0"
time_limit = 5
length = 60
threads = 1
runs = 3
"""


@pytest.fixture(scope="module")
def cluster():
    cluster = Cluster()
    try:
        cluster.add_node(**NODE)
        assert cluster.address.startswith("127.0.0.1:")
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A study file, and the files that it makes on one machine."""
    folder = tmp_path_factory.mktemp("local")
    (folder / "study.toml").write_text(STUDY)
    niwaki.study(folder / "study.toml", folder / "out")
    return folder / "study.toml", files(folder / "out")


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def command(file, out, address):
    return [sys.executable, "-m", "niwaki", "study", file, "--out", out, "--ray", address, "--json"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_study_survives_the_loss_of_a_node(cluster, local, tmp_path, monkeypatch):
    doomed = cluster.add_node(**NODE)
    doomed_id, stuck, do_job = doomed.node_id, tmp_path / "stuck", niwaki.cluster._do_job

    def hang_on_the_doomed_node(job, *rest):
        """Makes sure that the node is in the middle of a run when it is killed."""
        if ray.get_runtime_context().get_node_id() == doomed_id:
            stuck.write_text(json.loads(job)["name"])
            time.sleep(600)
        while not stuck.exists():
            time.sleep(0.02)
        return do_job(job, *rest)

    def progress(now):
        news.append(now)
        assert (tmp_path / "out" / now.run / "checkpoint.json").exists()
        if now.finished == 2:
            cluster.remove_node(doomed, allow_graceful=False)

    news = []
    monkeypatch.setattr(niwaki.cluster, "_do_job", hang_on_the_doomed_node)
    niwaki.study(local[0], tmp_path / "out", ray=cluster.address, progress=progress)
    assert [now.finished for now in news] == [1, 2, 3, 4, 5, 6]
    assert news[-1].evaluations == news[-1].total
    assert stuck.read_text() in [now.run for now in news[2:]]
    assert files(tmp_path / "out") == local[1]
    assert not ray.is_initialized()


def test_ctrl_c_keeps_what_has_arrived_and_the_command_goes_on(cluster, local, tmp_path):
    endless, out = tmp_path / "endless.toml", tmp_path / "out"
    endless.write_text(STUDY.replace("runs = 3", "runs = 300"))
    line = command(endless, out, cluster.address)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, start_new_session=True) as first:
        assert any(news.startswith("1/600 runs") for news in first.stderr)
        os.killpg(first.pid, signal.SIGINT)
        words = first.stderr.read()
    assert first.returncode == 130, words
    assert "the same command goes on" in words
    assert "Traceback" not in words
    kept = {path: path.stat().st_mtime_ns for path in out.glob("*/seed-*/checkpoint.json")}
    assert 0 < len(kept) < 600

    printed = subprocess.check_output(command(local[0], out, cluster.address))
    assert all(system["runs"] >= 3 for system in json.loads(printed)["systems"])
    assert all(path.stat().st_mtime_ns == then for path, then in kept.items())
    runs = {name: data for name, data in local[1].items() if name != "manifest.toml"}
    assert runs.items() <= files(out).items()


@pytest.mark.parametrize("address", ["127.0.0.1:1", "127.0.0.1"])
def test_a_wrong_address_is_named(local, tmp_path, address):
    with pytest.raises(niwaki.NiwakiError, match=f"cannot reach Ray at `{address}`"):
        niwaki.study(local[0], tmp_path, ray=address)


@pytest.fixture(scope="module")
def executor(cluster):
    with RayExecutor(cluster.address) as executor:
        yield executor
    assert not ray.is_initialized()
    with pytest.raises(RuntimeError, match="after shutdown"):
        executor.submit(abs, 1)


def test_the_executor_returns_results_and_exceptions(executor):
    assert list(executor.map(pow, [2, 3], [3, 2])) == [8, 9]
    assert executor.submit(int, "11", base=2).result() == 3

    def divide():
        return 1 / 0

    with pytest.raises(ZeroDivisionError, match="in divide"):
        executor.submit(divide).result()


def test_the_executor_repeats_a_call_whose_worker_died(executor, tmp_path):
    def die_once():
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return "again"

    assert executor.submit(die_once).result() == "again"


def test_a_cancelled_call_frees_its_worker(executor, tmp_path):
    def linger():
        (tmp_path / "begun").touch()
        while True:
            time.sleep(0.02)

    future = executor.submit(linger)
    wait_for((tmp_path / "begun").exists)
    assert future.cancel()
    assert concurrent.futures.wait([future], 60).done == {future}
    assert executor.submit(abs, -1).result(60) == 1


def test_a_users_task_evolves_as_on_one_machine(executor, tmp_path):
    def evolve(name, **where):
        task = niwaki.GymTask(
            lambda: gymnasium.make("CartPole-v1"),
            conditions={"Spin": niwaki.Threshold(lambda seen: seen[3], -1, 1)},
            actions={"PushLeft": 0, "PushRight": 1},
            max_steps=30,
            **where,
        )
        task.evolve(tmp_path / name, schedule="single", population=6, evaluations=12)
        return files(tmp_path / name)

    assert evolve("spread", executor=executor) == evolve("here", processes=1)


def test_a_task_travels_with_its_study(cluster, tmp_path):
    (tmp_path / "pole.py").write_text(
        "import niwaki\n"
        "task = niwaki.GymTask('CartPole-v1', {'Up': lambda s: s[3] > 0}, {'L': 0, 'R': 1})\n"
    )
    file = tmp_path / "study.toml"
    file.write_text('game = "pole.py"\npopulation = 4\nevaluations = 24\nruns = 2\nthreads = 1')
    niwaki.study(file, tmp_path / "here")
    subprocess.run(command(file, tmp_path / "named", cluster.address), check=True)
    task = niwaki.games.load(str(tmp_path / "pole.py"))
    task.study(file, tmp_path / "given", ray=cluster.address)
    assert files(tmp_path / "here") == files(tmp_path / "named") == files(tmp_path / "given")


def test_the_executor_stores_long_bytes_once(executor, monkeypatch):
    put, stored, task = ray.put, [], bytes(1 << 20)
    monkeypatch.setattr(ray, "put", lambda value: stored.append(len(value)) or put(value))
    assert list(executor.map(len, [task] * 5)) == stored * 5 == [len(task)] * 5


def test_a_worker_with_another_version_says_so(executor, cluster, monkeypatch):
    monkeypatch.setattr(niwaki._native, "__version__", "9.9")
    with (
        RayExecutor(cluster.address) as other,
        pytest.raises(RuntimeError, match=r"the driver 9\.9"),
    ):
        other.submit(abs, 1).result()
