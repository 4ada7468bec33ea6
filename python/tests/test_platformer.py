from pathlib import Path

import numpy
import pandas
import pytest

import niwaki
from niwaki import NiwakiError, Tree

TEXT = "selector { sequence { EnemyAhead JumpLeft } sequence { EnemyAhead JumpLeft } RunRightSafe }"
LEVELS = {"difficulties": range(1, 2), "length": 60, "time_limit": 10}
FLAGS = "--difficulties 1 --length 60 --time-limit 10"
RUN = {"controller": "reactive", "schedule": "single", "population": 10, **LEVELS}
RUN_FLAGS = f"--controller reactive --schedule single --population 10 {FLAGS}"


@pytest.fixture
def tree(command):
    Path("a.bt").write_text(TEXT)
    return Tree.parse(TEXT)


def files(directory):
    found = Path(directory).rglob("*")
    return {path.relative_to(directory): path.read_bytes() for path in found if path.is_file()}


def test_score_is_that_of_the_command_line(command, tree):
    ours, theirs = niwaki.score(tree, **LEVELS), command(f"eval a.bt {FLAGS} --json")
    assert (ours.mean, ours.totals["ticks"]) == (theirs["mean_score"], theirs["ticks"])
    table = pandas.DataFrame(ours.episodes)
    assert len(table) == theirs["levels"]
    assert table.groupby("seed").score.sum().mean() == pytest.approx(ours.mean)


def test_more_seeds_than_one_batch(command):
    ours = niwaki.score("RunRightSafe", numpy.arange(1, 521), **LEVELS)
    theirs = command(f"eval RunRightSafe --seeds 1-520 {FLAGS} --json")
    assert ours.mean == pytest.approx(theirs["mean_score"], rel=1e-12)


def test_play_is_that_of_the_command_line(command, tree):
    ours = niwaki.play(tree, 3, difficulty=2, level_type="Castle", mode="small", enemies=False)
    flags = "--seed 3 --difficulty 2 --type castle --mode small --no-enemies"
    assert ours == command(f"play a.bt {flags} --json")


def test_level_files(command, tree):
    command("level --seed 4 --length 60 --out a.txt")
    ours = niwaki.play(tree, level_file=Path("a.txt"))
    assert ours == command("play a.bt --level-file a.txt --json")
    assert niwaki.score(tree, level_file="a.txt").mean == ours["score"]


def test_explain_is_that_of_the_command_line(command, tree):
    ours = niwaki.explain(tree, range(1, 26), **LEVELS)
    theirs = command(f"explain a.bt --seeds 1-25 {FLAGS} --json")
    assert (ours.levels, ours.idle) == (theirs["levels"], theirs["idle"])
    assert ours.mean_score == pytest.approx(theirs["mean_score"], rel=1e-12)
    for block in theirs["blocks"]:
        block["score_without"] = pytest.approx(block["score_without"], rel=1e-12)
    assert ours.blocks == theirs["blocks"]


def test_prune_is_that_of_the_command_line(command, tree):
    ours = niwaki.prune(tree, [1, 2], **LEVELS)
    theirs = command(f"prune a.bt --seeds 1,2 {FLAGS} --json")
    assert (str(ours.tree), ours.after.mean) == (theirs["tree"], theirs["after"]["mean_score"])
    assert ours.tree.size < tree.size


def test_a_run_has_the_files_of_the_command_line(command):
    seen = []
    ours = niwaki.evolve("ours", evaluations=numpy.int64(30), progress=seen.append, **RUN)
    theirs = command(f"evolve --out theirs --evaluations 30 {RUN_FLAGS} --json")
    assert files("ours") == files("theirs")
    for key in theirs.keys() - {"directory"}:
        assert str(getattr(ours, key)) == str(theirs[key]), key
    assert seen[-1].evaluations == seen[-1].total == 30

    run = niwaki.load_run("theirs")
    assert (run.finished, run.tree, run.pruned_tree) == (True, ours.tree, ours.pruned_tree)
    assert run.history == ours.history
    pandas.testing.assert_frame_equal(
        pandas.DataFrame(run.history), pandas.read_csv("ours/generations.csv"), check_dtype=False
    )
    assert "<svg" in niwaki.report("ours").read_text()

    niwaki.evolve("again", **run.settings)
    assert files("again") == files("theirs")


def test_keywords_win_over_a_settings_file(command, tree):
    Path("in").mkdir()
    Path("in/my.bnf").write_text(command("grammar reactive"))
    Path("in/s.toml").write_text('grammar = "my.bnf"\nevaluations = 20\nseed = 7\n')
    niwaki.evolve("ours", settings="in/s.toml", seed=8, **RUN)
    command(f"evolve --out theirs --settings in/s.toml --seed 8 {RUN_FLAGS}")
    assert files("ours") == files("theirs")


def test_a_run_starts_from_a_tree(tree):
    result = niwaki.evolve("run", evaluations=10, start_from=tree, **RUN | {"population": 2})
    assert result.training_score >= niwaki.score(tree, [1], **LEVELS).mean


def test_an_exception_in_progress_leaves_a_run_to_resume(command):
    def stop(progress):
        if progress.generations == 2:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        niwaki.evolve("ours", evaluations=40, progress=stop, **RUN)
    assert not niwaki.load_run("ours").finished
    niwaki.resume("ours", 50)
    command(f"evolve --out theirs --evaluations 50 {RUN_FLAGS}")
    assert files("ours") == files("theirs")


def test_a_study_is_that_of_the_command_line(command):
    Path("s.toml").write_text(
        'controller = "reactive"\nschedule = "single"\npopulation = [4, 5]\nevaluations = 20\n'
        "runs = 2\ndifficulties = 1\nlength = 60\ntime_limit = 10\n"
    )
    seen = []
    ours = niwaki.study("s.toml", "ours", progress=seen.append)
    theirs = command("study s.toml --out theirs --json")["systems"]
    assert files("ours") == files("theirs")
    scores = pandas.DataFrame(ours.runs).groupby("system").test_score
    for own, other in zip(ours.systems, theirs, strict=True):
        assert list(scores.get_group(own["name"])) == other.pop("test_scores")
        assert own == pytest.approx(other)
    assert len(pandas.DataFrame(ours.history)) == 2 * (5 + 4)
    assert (seen[-1].runs, seen[-1].evaluations) == (4, seen[-1].total)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"populaton": 5}, "^unknown setting `populaton`; did you mean `population`"),
        ({"population": 1}, "^`population` must be from 2"),
        ({"population": "many"}, "^`population`: .* whole number"),
        ({"population": True}, "^`population`: .* whole number"),
        ({"population": {}}, "^`population` cannot be {}"),
        ({"crossover": float("nan")}, "^`crossover` must be from 0 to 1"),
        ({"grammar": "none.bnf"}, "cannot read none.bnf"),
    ],
)
def test_bad_settings_write_nothing(tmp_path, keys, message):
    with pytest.raises(NiwakiError, match=message):
        niwaki.evolve(tmp_path / "run", **keys)
    assert not (tmp_path / "run").exists()


def test_bad_options_are_refused():
    for call, message in [
        (lambda: niwaki.score("RunRightSafe", seed=1), "did you mean `seeds`"),
        (lambda: niwaki.score("RunRightSafe", population=5), "unknown option `population`"),
        (lambda: niwaki.score("RunRightSafe", range(10**12)), "from 1 to 100,000"),
        (lambda: niwaki.prune("RunRightSafe", [666]), "test set"),
        (lambda: niwaki.play("RunRightSafe", mode="huge"), "unknown mode `huge`"),
        (lambda: niwaki.play("RunRightSafe", difficulty=-1), "`difficulty` cannot be -1"),
    ]:
        with pytest.raises(NiwakiError, match=message):
            call()


def test_a_preset_is_that_of_the_command_line(command):
    small = {"population": 10, "evaluations": 40, "validation": 1, **LEVELS}
    niwaki.evolve("ours", preset="best", **small)
    flags = f"--preset best --population 10 --evaluations 40 --validation 1 {FLAGS}"
    command(f"evolve --out theirs {flags} --json")
    assert files("ours") == files("theirs")
    assert 'controller = "predictive"' in Path("ours/settings.toml").read_text()


def test_episodes_tell_their_level_and_why_they_were_lost():
    episodes = niwaki.score("DefaultGoRight", seeds=[3], difficulties="1-3").episodes
    assert [(row["difficulty"], row["type"]) for row in episodes[1:3]] == [
        (1, "underground"),
        (2, "overground"),
    ]
    assert "killed" in {row["cause"] for row in episodes}
    for row in episodes:
        played = niwaki.play(
            "DefaultGoRight", 3, difficulty=row["difficulty"], level_type=row["type"]
        )
        assert all(played[key] == row[key] for key in ("cause", "difficulty", "type"))
        assert (row["cause"] is None) == (row["wins"] == 1)
