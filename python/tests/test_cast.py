"""Aims, and casts of characters from MAP-Elites."""

import shutil
from pathlib import Path

import pandas
import pytest
import toy_tasks
from toy_tasks import BEST, task

import niwaki
from niwaki import NiwakiError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def share(tree, action):
    """The share of the ticks in which a tree takes an action, counted from a recording."""
    frame = pandas.read_csv(task.record(tree, "play.csv", range(2001, 2201)))
    return (frame.action == action).mean()


def cast(out, **keys):
    return task.evolve(out, search="map-elites", traits="Vent", cells=4, total_steps=60_000, **keys)


def test_an_aim_is_reached_and_reported():
    result = task.evolve("run", aim="Vent=0.6", total_steps=100_000)
    [aim] = result.aims
    assert (aim["aim"], aim["reached"]) == ("Vent=0.6", True)
    assert share(result.pruned_tree, "Vent") == pytest.approx(0.6, abs=0.07)


def test_improve_moves_a_tree_within_a_bound():
    result = task.improve(BEST, aim="Vent<0.1", total_steps=60_000)
    assert result.improved and share(result.tree, "Vent") < 0.12 < share(BEST, "Vent")


def test_an_aim_that_is_missed_is_called_so(command):
    shutil.copy(toy_tasks.__file__, "toy.py")
    aims = "--aim Vent>0.9 --aim Warm>0.9"
    assert "NOT reached" in command(f"evolve --game toy.py {aims} --total-steps 10000 --out run")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"aim": "Vent"}, "is no aim"),
        ({"aim": "Vent=2"}, "from 0 to 1"),
        ({"aim": "Dance=0.5"}, "Dance"),
        ({"search": "map-elites", "traits": "Vent,vent"}, "twice"),
        ({"search": "map-elites"}, "traits"),
    ],
)
def test_a_wrong_trait_is_refused_before_the_run(keys, words):
    with pytest.raises(NiwakiError, match=words):
        task.evolve("run", **keys)
    assert not Path("run/checkpoint.json").exists()


def test_each_tree_of_a_cast_is_saved_and_plays_as_its_cell_says():
    characters = cast("run").cast
    assert [it["cell"] for it in characters] == [[0], [1], [2], [3]]
    assert list(pandas.read_csv("run/cast.csv").file) == [it["file"] for it in characters]
    for character in characters:
        assert character["file"].startswith("cast-Vent-")
        tree = task.load(Path("run", character["file"]))
        assert share(tree, "Vent") == pytest.approx(character["Vent"], abs=0.08)


def test_a_whole_cast_keeps_a_designers_rule():
    rule = "keep { (Heat < 0.1) Warm }"
    Path("start.bt").write_text(f"selector {{ {rule} Rest }}")
    characters = cast("run", start_from="start.bt").cast
    assert len(characters) > 2
    assert all(
        " ".join(str(it["tree"]).split()).startswith(f"selector {{ {rule}") for it in characters
    )


def test_a_cast_resumes_to_the_same_files():
    def stop(progress):
        if progress.generations == 4:
            raise KeyboardInterrupt

    whole = cast("whole")
    with pytest.raises(KeyboardInterrupt):
        cast("parts", progress=stop)
    assert task.resume("parts").cast == whole.cast


def test_a_study_of_the_platformer_can_make_casts():
    Path("s.toml").write_text(
        'search = "map-elites"\ntraits = "coins,time_left"\ncontroller = "reactive"\nruns = 1\n'
        'evaluations = 400\npopulation = 20\nlength = 60\ntime_limit = 10\ntest_seeds = "2001"\n'
    )
    niwaki.study("s.toml", "study")
    index = pandas.read_csv("study/default/seed-1/cast.csv")
    assert len(index) > 1 and index.time_left.max() > index.time_left.min()
    assert "cells are filled" in niwaki.report("study").read_text(encoding="utf-8")
