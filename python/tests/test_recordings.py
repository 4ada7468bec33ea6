"""A recording is read rightly or refused, and the tree is fitted to its rule and not to its noise."""

import itertools
import random
from pathlib import Path

import pandas
import pytest
from toy_tasks import Greenhouse, task

import niwaki
from niwaki import NiwakiError

GOLD = [it * 389 % 2500 for it in range(200)]
RUNS = itertools.count()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(lines, name="play.csv", encoding="utf-8"):
    Path(name).write_bytes("".join(f"{it}\n" for it in lines).encode(encoding))
    return name


def fit(teacher, game=niwaki, **options):
    return game.imitate(teacher, f"run{next(RUNS)}", improve=False, threads=1, **options)


def text(result):
    return " ".join(str(result.pruned_tree).split())


def shop(spell=str, by=",", header="Gold,action", names=("Save", "Buy")):
    return [header.replace(",", by), *(f"{spell(it)}{by}{names[it > 1200]}" for it in GOLD)]


@pytest.fixture
def plain():
    result = fit(written(shop(), "plain.csv"))
    assert result.agreement == 1 and result.pruned_tree.size == 5
    return text(result)


def grouped(by, fraction=""):
    return lambda it: f"{it:,}".replace(",", by) + fraction


@pytest.mark.parametrize(
    ("spell", "by"),
    [
        (grouped(",", ".0"), "\t"),
        (grouped(".", ",0"), ";"),
        (grouped("\u202f"), ";"),
        (grouped("'"), "|"),
        (lambda it: f'"{it},0"', ","),
    ],
)
def test_numbers_that_show_their_decimal_mark_are_read(plain, spell, by):
    assert text(fit(written(shop(spell, by)))) == plain


@pytest.mark.parametrize(
    ("spell", "by", "mark"),
    [
        (grouped(","), "\t", "."),
        (grouped(","), ";", "."),
        (grouped("."), ";", ","),
        (lambda it: f'"{it:,}"', ",", "."),
    ],
)
def test_a_number_with_two_readings_needs_the_decimal_mark(plain, spell, by, mark):
    file = written(shop(spell, by))
    with pytest.raises(NiwakiError, match=r"play.csv:5: .* 1\.?167 with .* 1\.?167 with `--dec"):
        fit(file)
    assert text(fit(file, decimal_mark=mark)) == plain


def test_another_column_can_show_the_decimal_mark(plain):
    lines = shop(lambda it: f"0,5;{grouped('.')(it)}", ";", "Luck,Gold,action")
    assert text(fit(written(lines))) == plain


def test_an_encoding_is_told_by_a_byte_order_mark_or_by_the_user(plain):
    lines, expected = shop(header="Öre,action"), plain.replace("Gold", "Öre")
    assert text(fit(written(lines, encoding="utf-16"))) == expected
    with pytest.raises(NiwakiError, match="play.csv:1: .*--encoding"):
        fit(written(lines, encoding="cp1252"))
    assert text(fit("play.csv", encoding="windows-1252")) == expected


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (shop(names=("Bid-", "Bid+")), ':2: .*"Bid-"'),
        (shop(names=("Go_on", "Goon")), "declared twice"),
        (shop(lambda it: "wood-elf", header="Foe,action"), ':2: .*"wood-elf"'),
        (shop(lambda it: f"{it},1", header="Dx+,Dx-,action"), r':1: .*"Dx\+" and "Dx-"'),
        (shop(lambda it: f"{it},0", header="Gold,done,action"), ":1: .*--measure-columns"),
        (shop(header="Gold,move"), "--action-column"),
        ([*shop()[:9], "5,", *shop()[9:]], ":10: this row has no action"),
        ([*shop()[:9], '5,"Buy', *shop()[9:]], ":10: a quote"),
    ],
)
def test_what_could_be_misread_is_refused(lines, words):
    with pytest.raises(NiwakiError, match=words):
        fit(written(lines))


def test_yes_and_no_are_names_of_actions(plain):
    result = fit(written(shop(names=("Yes", "No"))))
    assert text(result) == plain.replace("Save", "Yes").replace("Buy", "No")


def test_a_column_after_the_action_is_no_number_unless_the_rows_or_the_user_say_so(plain):
    header, *rows = shop()
    file = written([f"{header},price", *(f"{it},3" for it in rows)])
    with pytest.raises(NiwakiError, match="price.*--number-columns.*--measure-columns"):
        fit(file)
    assert text(fit(file, measure_columns=["Gold"])) == plain
    assert text(fit(file, number_columns=["price"])).count("3)") == 2
    file = written([f"{header},price", *(it + (",3" if "Buy" in it else ",") for it in rows)])
    assert text(fit(file)).count("3)") == 1
    assert text(fit(written([f"{header},remark", f"{rows[0]},warming up", *rows[1:]]))) == plain


@pytest.mark.parametrize(
    ("header", "row", "closing"),
    [
        ("episode,Gold,action,reward", "{episode},{play},1", ["{episode},7,,"]),
        ("Gold,action,reward,done", "{play},1,{last}", []),
        ("Gold,action,reward,next_Gold,terminated,truncated", "{play},1,5,0,{last}", ["7,,,,,"]),
    ],
)
def test_a_table_of_transitions_has_its_episodes(plain, header, row, closing):
    lines = [header]
    for at, play in enumerate(shop()[1:]):
        rows = [row, *closing] if at % 50 == 49 else [row]
        lines += [it.format(episode=at // 50, play=play, last=at % 50 == 49) for it in rows]
    result = fit(written(lines))
    assert (text(result), result.teacher_score) == (plain, 50)


def test_several_files_are_one_recording(plain, command):
    header, *rows = shop()
    swapped = [",".join(it.split(",")[::-1]) for it in [header, *rows[100:]]]
    Path("days").mkdir()
    files = [written([header, *rows[:100]], "days/1.csv"), written(swapped, "days/2.csv")]
    joined = written([header, *rows[:100], "\ufeff" + header, *rows[100:]])
    for teacher in files, "days", joined, [pandas.read_csv(it) for it in files]:
        assert text(fit(teacher)) == plain
    printed = command("imitate --teacher days/1.csv days/2.csv --out both --json")
    assert " ".join(printed["pruned_tree"].split()) == plain


def test_a_recording_that_is_too_large_is_refused_by_its_size():
    with open(written(shop()), "r+b") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(NiwakiError, match="larger than the limit"):
        fit("play.csv")


def greenhouse(actions):
    heat = [it / 2500 for it in GOLD]
    moves = [actions[it < 0.4] for it in heat]
    return pandas.DataFrame({"player": "Ann", "Heat": heat, "Wet": 0, "move": moves, "fps": 60})


def test_a_number_in_the_actions_column_is_the_value_for_the_step():
    mixed = niwaki.GymTask(Greenhouse, ["Heat", "Wet"], {"Vent": 2, "Rest": 0, "Warm": 1})
    result = fit(greenhouse([0, 1]), mixed, action_column="move", total_steps=2000)
    assert [result.pruned_policy([it, 0.0]) for it in (0.1, 0.9)] == [1, 0]


def test_a_sign_is_part_of_a_name():
    with pytest.raises(NiwakiError, match='"Warm-".*one of Rest, Warm, Vent'):
        fit(greenhouse(["rest", "Warm-"]), task, action_column="move")


def test_a_recording_is_read_back_whatever_the_measures_are_called():
    names = ["Action", "episode"]
    game = niwaki.GymTask(Greenhouse, names, ["Rest", "Warm", "Vent"], processes=1)
    file = game.record("selector { sequence { (Action < 0.4) Warm } Rest }", "play.csv")
    for result in fit(file, game, total_steps=2000), fit(file):
        assert result.agreement == 1 and "(Action " in text(result)


def noisy(columns, rows, rule, slips, seed=1):
    dice = random.Random(seed)
    lines = [",".join([*(f"M{it}" for it in range(columns)), "action"])]
    for _ in range(rows):
        state = [round(dice.uniform(-1, 1), 3) for _ in range(columns)]
        action = ["Wait", "Go"][rule(state) ^ (dice.random() < slips)]
        lines.append(",".join([*map(str, state), action]))
    return written(lines)


@pytest.mark.parametrize("seed", range(4))
def test_no_listed_tree_agrees_better_than_the_result(seed):
    result = fit(noisy(3, 500, lambda it: it[0] - 0.7 * it[1] > 0.1, 0, seed))
    assert result.agreement == max(it.agreement for it in result.ladder)
    assert result.pruned_tree.size == 5 and "M2" not in text(result)


@pytest.mark.parametrize(("columns", "rows"), [(4, 150), (30, 600)])
def test_slips_get_no_rules(columns, rows):
    result = fit(noisy(columns, rows, lambda it: it[2] > 0.3, 0.1))
    assert result.pruned_tree.size == 5 and "(M2 " in text(result)


def test_the_time_limit_ends_the_fitting():
    assert fit(noisy(4, 300, lambda it: it[2] > 0.3, 0), max_seconds=1e-9).pruned_tree.size == 1


def test_a_threshold_has_the_digits_that_it_needs():
    result = fit(written(shop(lambda it: f"{5000 + it / 1000:.3f}")))
    assert result.agreement == 1 and result.pruned_tree.size == 5


def test_a_long_recording_keeps_its_rare_and_its_regular_states():
    rows = (["0,Left", "1,Right"][at % 2] if at % 9001 else "2,Duck" for at in range(1, 80_001))
    tree = text(fit(written(["Phase,action", *rows])))
    assert all(it in tree for it in ("Left", "Right", "Duck"))


def test_a_measure_can_be_unknown_without_a_game():
    rows = [f"{it},{'Buy' if it > 1200 else 'Wait'}" if it % 7 else "null,Wait" for it in GOLD]
    assert fit(written(["Gold,action", *rows])).agreement > 0.95
