"""What can be seen of a run while it goes on, and on its page afterwards."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pandas
import pytest
import toy_tasks
from toy_tasks import task

import niwaki


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(toy_tasks.__file__, "toy.py")


def test_progress_has_the_share_spent_and_a_fresh_score():
    news = []
    result = task.evolve("run", total_steps=60_000, progress=news.append)
    shares = [it.share for it in news]
    assert shares == sorted(shares) and shares[0] < 0.2 and shares[-1] > 0.9
    assert abs(news[-1].fresh_score - result.fresh_score) < 1 and news[-1].fresh_error < 1


def test_a_notebook_gets_a_bar_and_the_tree_as_text(monkeypatch):
    shown = []
    handle = SimpleNamespace(update=shown.append)
    ipython = SimpleNamespace(
        get_ipython=lambda: SimpleNamespace(kernel=None),
        display=SimpleNamespace(HTML=str, display=lambda *_, **__: handle),
    )
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    monkeypatch.setattr(niwaki.notebook, "PAUSE_SECONDS", 0)
    Path("run").mkdir()
    task.evolve("run", total_steps=30_000)
    assert "<progress" in shown[-1] and "fresh score" in shown[-1]
    assert "<pre>selector" in shown[-1] and ("&lt;" in shown[-1] or "&gt;" in shown[-1])


def test_a_redirected_run_prints_lines_and_keeps_its_live_page(script):
    line = "evolve --game toy.py --total-steps 9000000 --live --out run"
    page = Path("run/report/index.html")
    with subprocess.Popen([script, *line.split()], stderr=subprocess.PIPE, text=True) as child:
        try:
            assert any(str(page) in it for it in child.stderr)
            assert any("steps)" in it and " left" in it for it in child.stderr)
            while "<pre>" not in page.read_text(encoding="utf-8") and child.poll() is None:
                time.sleep(0.2)
            assert child.poll() is None and "Going." in page.read_text(encoding="utf-8")
        finally:
            child.terminate()


def test_one_runs_page_has_what_its_reader_wants(command):
    result = command("evolve --game toy.py --total-steps 60000 --live --out run --json")
    page = Path("run/report/index.html").read_text(encoding="utf-8")
    assert "Done." in page and "<script" not in page and "niwaki evolve" in page
    assert "no curve" not in page and "genome" not in page.lower()
    rivals = pandas.read_csv("run/report/rivals.csv").groupby("player").score.first()
    assert rivals["this tree"] == pytest.approx(result["fresh_score"], abs=0.01)
    assert rivals["always Rest"] < 6
    assert pandas.read_csv("run/report/block-worth.csv").worth.max() > 1
    assert Path("run/report/score-against-size.svg").exists()


def test_a_report_never_replaces_a_users_file(command):
    command("evolve --game toy.py --total-steps 5000 --out run")
    Path("mine").mkdir()
    Path("mine/rivals.csv").write_text("mine")
    with pytest.raises(niwaki.NiwakiError, match="rivals.csv"):
        niwaki.report("run", "mine")
    assert Path("mine/rivals.csv").read_text() == "mine"


def test_a_study_counts_the_leaves_of_its_final_trees():
    Path("s.toml").write_text('game = "toy.py"\ntotal_steps = 30000\nruns = 2\n')
    study = niwaki.study("s.toml", "study")
    niwaki.report("study")
    counts = pandas.read_csv("study/report/leaf-use.csv").set_index("leaf")
    assert counts.loc["Vent"].iloc[0] == sum("Vent" in str(it["pruned_tree"]) for it in study.runs)
