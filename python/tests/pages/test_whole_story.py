"""Pages keep the reader's place, and say against whom, why and how it ended."""

import csv
import json
import signal
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
DUEL, SQUAD, DUNGEON = (
    f"--game 'run:node {EXAMPLES / it}/game.js'" for it in ("duel", "squad", "dungeon")
)
NOTES = """() => Object.fromEntries([...document.querySelectorAll("#tree [data-note]")]
  .filter((it) => it.checkVisibility()).map((it) => [it.textContent, it.dataset.note]))"""


@pytest.fixture
def watch(page, run, tmp_path, installed):
    installed("node")

    def watch(tree, flags):
        (tmp_path / "t.bt").write_text(tree)
        run(f"watch t.bt --force {flags}")
        page.goto("about:blank")
        page.goto((tmp_path / "replay.html").as_uri())

    return watch


def notes_of_ticks(page, count):
    notes = []
    for _ in range(count):
        notes.append(page.evaluate(NOTES))
        page.keyboard.press("ArrowRight")
    return notes


def test_timers_and_chance_say_why(page, watch):
    watch(
        "selector { cooldown 9 { Dodge } chance 0 { Shoot } timeout 2 { loop 9 { Dodge } } sequence { (Ammo >= 0) Dodge } }",
        DUEL,
    )
    _, second, _, fourth = notes_of_ticks(page, 4)
    assert (second["cooldown 9"], second["chance 0"]) == ("✗ 8 ticks left", "✗ not drawn")
    assert second["timeout 2"] == "2 ticks left"
    assert (fourth["timeout 2"], fourth["loop 9"]) == ("✗ out of time", "halted")
    assert fourth["(Ammo >= 0)"].startswith("✓")


def test_a_sub_tree_that_failed_on_its_cooldown_is_marked_so_and_old_marks_go(page, watch):
    watch(
        "define Duck { (Distance > 0) cooldown 5 { Dodge } } selector { Duck cooldown 5 { sequence { (Ammo > -1) Dodge } } Move(0) }",
        DUEL,
    )
    first, second, third = notes_of_ticks(page, 3)
    assert (first["Duck"], second["Duck"]) == ("◀ Dodge", "✗")
    assert "(Ammo > -1)" in second and "(Ammo > -1)" not in third


def test_any_agent_of_either_side_can_be_followed_at_the_same_moment(page, watch):
    watch("Advance", f"{SQUAD} --opponent {EXAMPLES}/squad/hand-written.bt --from 4")
    assert "against hand-written.bt" in page.inner_text("h1")
    assert "tick 4 of" in page.inner_text("#clock")
    page.keyboard.press("Shift+ArrowRight")
    moment = page.inner_text("#clock").split("tick")[1]
    page.focus("#agent")
    page.select_option("#agent", index=page.locator("#agent option").count() - 1)
    assert "of the opponent (hand-written.bt)" in page.locator("#agent option").last.inner_text()
    assert page.inner_text("#clock").split("tick")[1] == moment
    assert page.evaluate("document.activeElement.id") == "agent"
    assert "GoToFlag" in page.inner_text("#tree") and page.locator(".acted").count() == 1
    page.reload()
    assert "GoToFlag" in page.inner_text("#tree")

    page.keyboard.press("End")
    gone = 0
    for index in range(page.locator("#agent option").count()):
        page.select_option("#agent", index=index)
        if "is out of the game" in page.inner_text("#action"):
            gone += 1
            assert page.locator(".acted").count() == 0
            assert set(page.locator("#measures b").all_inner_texts()) == {"\u2013"}
    assert gone > 0


def test_a_replay_says_how_it_ended_and_whether_it_can_be_repeated(page, watch):
    watch("selector { sequence { (Rat.Distance <= 1) Wait } go_to(Rat) explore Wait }", DUNGEON)
    assert ": killed by a rat." in page.inner_text("#ending")
    assert "cannot be repeated" not in page.inner_text("#ending")
    watch("sequence { (0.1 Ammo + 0.2 Ammo - 0.3 Ammo < 1) Dodge }", DUEL)
    assert "cannot be repeated" in page.inner_text("#ending")
    assert page.evaluate("format(0.1 + 0.2 - 0.3)") == "0"


def test_a_live_page_keeps_its_place_and_tells_how_the_run_stands(page, built, tmp_path):
    line = [
        built["niwaki"],
        "evolve",
        "--controller",
        "reactive",
        "--population",
        "20",
        "--length",
        "60",
    ]
    line += [
        "--schedule",
        "single",
        "--test-every",
        "20",
        "--evaluations",
        "100000000",
        "--threads",
        "1",
        "--live",
        "--out",
        "run",
    ]
    index = tmp_path / "run/report/index.html"
    with subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.DEVNULL) as child:
        try:
            while not (index.parent / "replay-1.html").exists() and child.poll() is None:
                page.wait_for_timeout(100)
            page.goto(index.as_uri())
            page.click("#settings-details summary")
            page.evaluate("getSelection().selectAllChildren(document.querySelector('h1'))")
            page.frame_locator("iframe").locator("#step").click()
            status = page.inner_text("[role=status]")
            assert status.startswith("Going.")
            page.wait_for_function(
                "(old) => document.querySelector('[role=status]').innerText !== old", arg=status
            )
            child.send_signal(signal.SIGINT)
            page.wait_for_selector("text=Stopped.")
        finally:
            child.kill()
    assert page.get_attribute("#settings-details", "open") is not None
    assert page.evaluate("document.activeElement.id") == "replay-frame"
    assert "tick 2 of" in page.frame_locator("iframe").locator("#clock").inner_text()
    assert (index.parent / "replay-1.html").exists()

    spent = int((tmp_path / "run/generations.csv").read_text().splitlines()[-1].split(",")[1])
    page.evaluate("getSelection().selectAllChildren(document.querySelector('h1'))")
    subprocess.run(
        [built["niwaki"], "resume", "run", "--live", "--evaluations", str(spent + 20)],
        cwd=tmp_path,
        check=True,
    )
    page.wait_for_selector("text=Done.")
    assert page.evaluate("String(getSelection())").strip() == "run"
    assert (
        "Unfinished" not in page.inner_text("main")
        and page.locator("#test-score-figure").count() == 1
    )


def test_a_report_of_self_play_names_its_opponents_and_its_winner(page, run, tmp_path, installed):
    installed("node")
    # The critic's warm-up would leave so small a run too few champions to train against.
    run(f"evolve {SQUAD} --total-steps 400000 --without critic --out run")
    run(f"report run {SQUAD}")
    page.goto((tmp_path / "run/report/index.html").as_uri())
    assert "against the run's first random trees" in page.inner_text("#score figcaption")
    assert "against the run's champions" in page.inner_text("#score-against-size")
    table = page.locator("#champions-1-table")
    last = max(int(it.stem.split("-")[1]) for it in (tmp_path / "run").glob("champion-*.bt"))
    assert f"champion-{last}" in table.inner_text() and table.inner_text().count("★") == 1
    assert table.evaluate("(it) => it.offsetWidth <= it.parentNode.clientWidth")
    with open(tmp_path / "run/report/champions-1.csv", newline="") as file:
        assert sum(float(it["overall"]) for it in csv.DictReader(file)) == pytest.approx(
            0, abs=1e-9
        )
    with open(tmp_path / "run/report/ladder-1.csv", newline="") as file:
        largest = list(csv.DictReader(file))[-1]
    assert (tmp_path / "run" / largest["file"]).exists()
    assert largest["command"] in page.text_content("#score-against-size")
    again = json.loads(run(largest["command"].removeprefix("niwaki") + " --json"))
    draws = again["episodes"] - again["won"] - again["lost"]
    total = float(largest["score"]) * again["episodes"]
    assert total == pytest.approx(again["won"] - again["lost"], abs=draws / 2 + 1e-6)


def test_a_studys_settings_and_names_suit_a_phone(page, run, tmp_path):
    systems = "".join(f"[[system]]\nname = 'my_own_{it}'\nmutations = {it}\n" for it in (1, 2))
    (tmp_path / "s.toml").write_text(
        "schedule = 'single'\npopulation = 10\nevaluations = 10\nlength = 60\n" + systems
    )
    run("study s.toml --out s")
    run("report s")
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((tmp_path / "s/report/index.html").as_uri())
    assert page.locator("#settings-and-runs").bounding_box()["height"] < 500
    assert "mutations = 2" in page.inner_text("#differences-table")
    assert "my_own_1" in page.inner_text("#leaf-use-table thead")
