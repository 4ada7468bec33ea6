"""Ray looks for outside addresses, so what starts it runs in a namespace with only loopback."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

LOOPBACK_UP = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def namespace():
    """The start of a command line that runs the rest in a new network namespace."""
    for unshare in (["unshare", "-n"], ["unshare", "-rn"]):
        try:
            trial = subprocess.run(
                [*unshare, *LOOPBACK_UP, "true"], check=False, capture_output=True, text=True
            )
        except OSError as error:
            cause = str(error)
            continue
        if trial.returncode == 0:
            return [*unshare, *LOOPBACK_UP]
        cause = trial.stderr.strip()
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    give_up(f"the Ray tests need a network namespace, which cannot be made here: {cause}")


def test_on_a_real_cluster(tmp_path):
    scenarios = Path(__file__).with_name("cluster_scenarios.py")
    command = [sys.executable, "-m", "pytest", scenarios, f"--basetemp={tmp_path / 'inner'}"]
    quiet = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    # Ray keeps sockets here, whose paths must be shorter than pytest's.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = os.environ | quiet | {"RAY_TMPDIR": folder}
        line = [*namespace(), *command, "--tb=short"]
        assert subprocess.call(line, env=environment, timeout=600) == 0


@pytest.mark.parametrize(
    ("python", "fault"), [("no-such-python", "cannot be started"), ("false", "cannot import it")]
)
def test_the_command_says_when_the_package_is_missing(tmp_path, python, fault):
    (tmp_path / "study.toml").write_text("runs = 1")
    command = ["-m", "niwaki", "study", "study.toml", "--out", "out", "--ray", "127.0.0.1"]
    done = subprocess.run(
        [sys.executable, *command],
        check=False,
        cwd=tmp_path,
        env=os.environ | {"NIWAKI_PYTHON": python},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert f"`{python}` {fault}" in done.stderr
    assert "pip install '.[ray]'" in done.stderr
    assert "package niwaki-trees" in done.stderr
    assert not (tmp_path / "out").exists()
