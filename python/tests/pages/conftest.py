"""Fixtures for the tests of pages."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright


def find(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"{names[0]} is not installed"
    )


@pytest.fixture
def installed():
    return find


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find("chromium"))


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def run(built, tmp_path):
    def run(line, program="niwaki"):
        env = os.environ | {"NIWAKI_PYTHON": sys.executable}
        return subprocess.check_output(
            [built[program], *shlex.split(line)], cwd=tmp_path, env=env, text=True
        )

    return run
