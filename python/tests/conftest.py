import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# A shell starts background jobs with Ctrl-C ignored, and child processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip((yield))


def refuse_skip(report):
    """CI has everything that the tests need, so there a skip is a failure."""
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"CI must not skip this: {report.longrepr}"
    return report


@pytest.fixture
def script():
    """The installed `niwaki` command."""
    return Path(sys.executable).with_name("niwaki")


@pytest.fixture
def command(script, tmp_path, monkeypatch):
    """Runs a command line in the test's own directory, and returns its JSON or its text."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        words = line.split()
        output = subprocess.check_output([script, *words], text=True)
        return json.loads(output) if "--json" in words else output

    return run


@pytest.fixture(scope="session")
def built():
    line = ["cargo", "build", "--locked", "--bins", "--examples", "--message-format=json"]
    messages = map(
        json.loads, subprocess.check_output(line, cwd=Path(__file__).parents[2]).splitlines()
    )
    return {it["target"]["name"]: it["executable"] for it in messages if it.get("executable")}
