"""`imitate` and `record`, with each kind of teacher."""

import re
import shutil
from pathlib import Path

import pandas
import pytest
import toy_tasks
from toy_tasks import BEST, best_action, task

import niwaki
from niwaki import NiwakiError

FRESH = range(2001, 2101)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def recording():
    return task.record(BEST, "play.csv")


def fitted(teacher, out="run"):
    return task.imitate(teacher, out, improve=False, total_steps=4000)


class Model:
    def predict(self, observation, deterministic=False):
        return best_action(observation) if deterministic else 0, None


@pytest.mark.parametrize("teacher", [best_action, Model()], ids=["function", "model"])
def test_a_teacher_that_can_be_asked_gives_its_own_rules(teacher):
    result = fitted(teacher)
    assert result.teacher_score == 10 and result.agreement > 0.97
    assert result.pruned_tree.size == task.parse(BEST).size
    assert task.score(result.pruned_tree, FRESH).mean > 9.8
    agreements = [it.agreement for it in result.ladder]
    assert len(agreements) > 1 and agreements[0] < 0.9 < max(agreements)


def test_a_tree_as_teacher_gives_a_smaller_one():
    bloated = task.parse(BEST.replace("Rest }", "sequence { (Heat > 0.9) Rest } Rest }"))
    result = fitted(bloated)
    assert result.pruned_tree.size < bloated.size and result.agreement > 0.97


def test_a_teacher_that_cannot_be_smaller_is_not_cut_down():
    assert fitted(task.parse(BEST)).agreement > 0.97


@pytest.mark.parametrize("improve", [False, True])
def test_a_teachers_kept_rule_stays_in_every_tree(improve):
    rule = "keep { (Wet > 0.9999) Warm }"
    teacher = task.parse(BEST.replace("selector {", "selector { " + rule))
    result = task.imitate(teacher, "run", improve=improve, total_steps=4000)
    trees = [result.pruned_tree, *(it.tree for it in result.ladder)]
    assert all(rule in " ".join(str(it).split()) for it in trees)
    assert result.agreement > 0.97


def test_a_poor_teacher_is_improved_on_unless_that_is_turned_off():
    def poor(seen):
        return 2 if seen[1] > 0.7 else 0

    alike = task.score(fitted(poor, "alike").pruned_tree, FRESH).mean
    better = task.score(task.imitate(poor, "better", total_steps=100_000).pruned_tree, FRESH).mean
    assert alike < 8 and better > 9


def test_continuous_actions_are_fitted_as_sums():
    pendulum = niwaki.GymTask("Pendulum-v1", processes=1)
    result = pendulum.imitate(
        lambda seen: [0.5 * seen[1] - 0.1 * seen[2]], "run", improve=False, total_steps=5000
    )
    assert pendulum.policy(result.pruned_tree)([0.0, 1.0, 2.0])[0] == pytest.approx(0.3, abs=0.02)


def test_a_teachers_unknown_action_is_named():
    with pytest.raises(ValueError, match="the teacher chose 7.*Rest, Warm, Vent"):
        fitted(lambda seen: 7)


def test_an_imitation_is_an_ordinary_run(command):
    shutil.copy(toy_tasks.__file__, "toy.py")
    first = command("imitate --game toy.py --teacher toy.py --out run --total-steps 40000 --json")
    later = command("resume run --game toy.py --total-steps 60000 --json")
    assert later["steps"] > first["steps"] and later["teacher_score"] == 10
    assert "the teacher" in niwaki.report("run").read_text(encoding="utf-8")


def test_a_recording_has_a_row_for_each_tick(recording):
    frame = pandas.read_csv(recording)
    assert len(frame) == 500 and frame.episode.nunique() == 50 and (frame.reward == 1).all()
    actions = [
        ["Rest", "Warm", "Vent"][best_action(it)] for it in zip(frame.Heat, frame.Wet, strict=True)
    ]
    assert list(frame.action) == actions
    assert fitted(frame, "frame").pruned_tree == fitted(recording).pruned_tree


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").upper(),
        lambda text: "My play\n,,\n" + text.replace("\n", " \n,,,,\n\n"),
    ],
    ids=["windows", "semicolons", "tabs and capitals", "title and empty rows"],
)
def test_a_spreadsheets_file_reads_the_same(recording, saved):
    Path("saved.csv").write_bytes(saved(recording.read_text()).encode())
    assert fitted("saved.csv", "saved").pruned_tree == fitted(recording).pruned_tree


@pytest.mark.parametrize(
    ("line", "old", "new", "words"),
    [
        (1, "Wet", "Wat", "Wat"),
        (7, "Rest|Warm|Vent", "Dance", "Dance"),
        (9, r"0\.\d+", "warm", "warm"),
    ],
)
def test_a_fault_in_a_recording_is_named_with_its_line(recording, line, old, new, words):
    lines = recording.read_text().splitlines()
    lines[line - 1] = re.sub(old, new, lines[line - 1], count=1)
    recording.write_text("\n".join(lines))
    with pytest.raises(NiwakiError, match=f"play.csv:{line}: .*{words}"):
        fitted(recording)
    assert not Path("run").exists()


def test_a_recording_without_a_game_gives_a_tree_to_export(recording, command):
    result = command("imitate --teacher play.csv --out run --json")
    assert result["agreement"] > 0.95
    assert "Vent" in command("show run/pruned.bt")
    compile(command("export run/pruned.bt --to python"), "policy.py", "exec")
