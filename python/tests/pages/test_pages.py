"""The replay and the report, as the commands write them, in real browsers."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
SCREENS = [(390, 720), (844, 390), (960, 700), (1920, 1080)]
IN_VIEW = """(query) => {
  const element = document.querySelector(query), box = element.getBoundingClientRect();
  const frame = (element.closest("#tree") ?? element).getBoundingClientRect();
  return box.top >= Math.max(0, frame.top) - 1 && box.bottom <= Math.min(innerHeight, frame.bottom) + 1
    && box.left >= 0 && box.right <= Math.min(innerWidth, frame.right) + 1;
}"""
INKED = "() => document.getElementById('overlay').getContext('2d').getImageData(0, 0, 1280, 960).data.some(Boolean)"
FAULTS = """() => [...document.querySelectorAll("[role=img] > svg")].filter((svg) => svg.checkVisibility()).flatMap((svg) => {
  const frame = svg.getBoundingClientRect(), faults = [];
  const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent.trim());
  const boxes = texts.map((text) => text.getBoundingClientRect());
  boxes.forEach((a, at) => {
    const name = texts[at].textContent.trim();
    if (a.height < 11 && a.width > a.height) faults.push(`small: ${name}`);
    if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 1 || a.bottom > frame.bottom + 1) faults.push(`clipped: ${name}`);
    for (const b of boxes.slice(0, at)) {
      if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2) faults.push(`overlaps: ${name}`);
    }
  });
  return faults;
})"""


@pytest.fixture
def champion(run, tmp_path):
    run("watch Champion --seed 6 --difficulty 2")
    return (tmp_path / "replay.html").as_uri()


def tick(page):
    return int(page.inner_text("#clock").split("tick ")[1].split()[0])


def test_a_built_in_tree_shows_the_blocks_that_explain_lists(page, run, tmp_path):
    for name in ("Champion", "Hopper"):
        run(f"watch {name} --seed 6 --force")
        page.goto((tmp_path / "replay.html").as_uri())
        blocks = json.loads(run(f"explain {name} --seeds 1 --json"))["blocks"]
        shown = page.locator(".block").all()
        assert [it.inner_text().split() for it in shown] == [it["tree"].split() for it in blocks]
        assert [it.get_attribute("data-number") for it in shown] == [
            str(n + 1) for n in range(len(blocks))
        ]
        assert f">{len(blocks)}</text>" in run(f"export {name} --to svg")
    assert "Hopper on seed 6, difficulty 0, overground" in page.inner_text("h1")
    page.keyboard.press("Shift+ArrowRight")
    for subtree in ("DefaultGoRight", "PathFollower"):
        assert page.inner_text(".acted") == subtree
        page.click(".acted")
    assert page.inner_text(".acted") == "FollowCurrentPath"
    page.click(".acted")
    assert "one tick along the path" in page.inner_text("#meaning")


def test_every_condition_shows_what_it_looked_at(page, run, tmp_path):
    leaves = json.loads(run("leaves --json"))
    calls = [
        it["name"] + (f"({', '.join('1' * len(it['parameters']))})" if it.get("parameters") else "")
        for it in leaves
        if it["kind"] == "condition"
    ]
    blocks = " ".join(f"sequence {{ {call} Failure }}" for call in calls)
    (tmp_path / "all.bt").write_text(f"selector {{ {blocks} sequence {{ KeepRight Go }} }}")
    run("watch all.bt --to 40")
    page.goto((tmp_path / "replay.html").as_uri() + "#30")
    page.keyboard.press("p")
    assert not page.evaluate(INKED)
    for number, call in enumerate(calls, 1):
        page.select_option("#condition", label=f"{call}, block {number}")
        assert page.evaluate(INKED), call


@pytest.mark.parametrize(("width", "height"), SCREENS)
def test_the_game_and_the_acting_leaf_fit_on_the_screen(page, champion, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for at in (1, 60, 200, 420):
        page.goto(f"{champion}#{at}")
        assert all(page.evaluate(IN_VIEW, query) for query in ("#screen", ".acted", "#play")), at
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("#screen").bounding_box()["width"] >= min(0.8 * height, 0.5 * width)


def test_the_address_follows_the_tick_and_back_restores_it(page, champion):
    page.goto(champion)
    page.keyboard.press("Shift+ArrowRight")
    page.check("#map")
    assert page.url.endswith("#11")
    page.goto("about:blank")
    page.go_back()
    assert (tick(page), page.input_value("#scrub")) == (11, "10")
    picture = page.evaluate("document.getElementById('overlay').toDataURL()")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    assert page.evaluate("document.getElementById('overlay').toDataURL()") == picture


def test_keys_work_after_any_control(page, champion):
    page.goto(champion)
    for use in (
        lambda: (page.focus("#speed"), page.select_option("#speed", "2")),
        lambda: page.focus("#condition"),
        lambda: page.click("#step"),
        lambda: page.click("#graph"),
        lambda: page.click("#scrub"),
    ):
        use()
        before, had_map = tick(page), page.is_checked("#map")
        page.keyboard.press("ArrowRight")
        page.keyboard.press("m")
        assert (tick(page), page.is_checked("#map")) == (before + 1, not had_map)
        use()
        for label in ("Pause", "Play"):
            page.keyboard.press("Space")
            assert page.inner_text("#play") == label


def test_the_page_tells_the_end_and_suits_any_theme(page, run, tmp_path):
    run("watch DefaultGoRight --difficulty 3 --mode small")
    page.goto((tmp_path / "replay.html").as_uri() + "#5")
    assert "killed by a" in page.inner_text("h1")
    assert page.inner_text("#route") == "No path"
    page.goto((tmp_path / "replay.html").as_uri() + "#30")
    assert "Path to column" in page.inner_text("#route")

    def colour(query):
        return page.locator(query).first.evaluate("(it) => getComputedStyle(it).backgroundColor")

    light = colour("body")
    page.emulate_media(color_scheme="dark")
    assert colour("body") != light
    page.emulate_media(forced_colors="active")
    assert colour("kbd.held") != colour("kbd:not(.held)")


def test_a_linear_condition_shows_its_value(page, run, tmp_path):
    (tmp_path / "t.bt").write_text(
        "selector { sequence { (Angle + 2 Spin > 0.01) PushRight } PushLeft }"
    )
    run("watch t.bt --game gym:CartPole-v1 --to 20")
    page.goto((tmp_path / "replay.html").as_uri() + "#7")
    read = {
        it.locator("span").inner_text(): float(it.locator("b").inner_text())
        for it in page.locator(".read").all()
    }
    sign, value = page.locator(".name").first.get_attribute("data-note").split()
    assert float(value) == pytest.approx(read["Angle"] + 2 * read["Spin"], abs=1e-3)
    assert sign == ("✓" if float(value) > 0.01 else "✗")


@pytest.mark.parametrize(
    ("program", "game", "flags"),
    [
        ("niwaki", "", "--preset best --evaluations 60 --length 80"),
        ("snake", "", "--evaluations 200 --population 20"),
        ("niwaki", f"--game 'run:node {ROOT}/examples/duel/game.js'", "--evaluations 200"),
    ],
)
def test_a_report_leads_with_its_tree_and_a_replay(
    page, run, installed, tmp_path, program, game, flags
):
    if "node" in game:
        installed("node")
    printed = json.loads(run(f"evolve --out run {game} {flags} --json", program))
    run(f"report run {game}", program)
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((tmp_path / "run/report/index.html").as_uri())
    assert page.locator("pre").first.inner_text().split() == printed["pruned_tree"].split()
    assert page.evaluate(FAULTS) == []
    page.click(".replay")
    page.wait_for_selector(".acted")
    assert page.evaluate(IN_VIEW, "#stage") and page.evaluate(IN_VIEW, ".acted")


@pytest.mark.parametrize(
    ("systems", "names"),
    [
        (
            "",
            [
                "基准实验设置" * 6,
                "W" * 31,
                "高变异率实验",
                "an ordinary name that goes on " * 5 + "end",
            ],
        ),
        (
            "controller = ['reactive', 'planning']\nswap = [0.25]\ntail = [0.25]\nelitism = [0.2, 0.4]\nmutations = [2.5]",
            [],
        ),
        ("objectives = 'score,size'\n", ["MINE", "YOURS"]),
    ],
)
def test_no_text_of_a_figure_overlaps_or_is_clipped(page, run, tmp_path, systems, names):
    for number, name in enumerate(names):
        systems += f"[[system]]\nname = '{name}'\nmutations = {1 + number % 2}\nlength = {60 + number // 2}\n"
    common = "schedule = 'single'\npopulation = 10\nevaluations = 30\ntest_every = 10\nruns = 2\ntime_limit = 8\n"
    (tmp_path / "s.toml").write_text(common + systems)
    run("study s.toml --out s")
    run("report s")
    page.goto((tmp_path / "s/report/index.html").as_uri())
    for width in (390, 800, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FAULTS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    legend = "".join(page.locator(".wide").nth(1).text_content().split())
    assert all("".join(name.split()) in legend for name in names)


def test_the_replay_works_in_firefox(champion, installed, tmp_path):
    binary, driver = installed("firefox-esr", "firefox"), pytest.importorskip("marionette_driver")
    firefox = driver.marionette.Marionette(
        bin=binary, headless=True, port=0, gecko_log=str(tmp_path / "log")
    )
    try:
        firefox.start_session()
        firefox.navigate(f"{champion}#60")
        firefox.find_element("id", "step").click()
        firefox.find_element("id", "speed").send_keys(driver.keys.Keys.ARROW_RIGHT)
        firefox.find_element("tag name", "body").send_keys("c")
        assert firefox.get_url().endswith("#62")
        assert firefox.find_element("id", "speed").get_property("value") == "1"
        assert firefox.execute_script(f"return ({IN_VIEW})('.acted') && ({INKED})()", sandbox=None)
    finally:
        firefox.quit(in_app=False)


def replay(page, run, folder, tree, flags, at=1):
    (folder / "t.bt").write_text(tree)
    run(f"watch t.bt --force {flags}")
    page.goto("about:blank")
    page.goto(f"{(folder / 'replay.html').as_uri()}#{at}")


def test_a_replay_says_what_ended_the_episode_and_what_the_game_got(page, run, tmp_path):
    replay(page, run, tmp_path, "PushLeft", "--game gym:CartPole-v1")
    assert page.inner_text("#ending").startswith("The episode ended at tick")
    assert "the last step gave 1." in page.inner_text("#ending")
    replay(page, run, tmp_path, "Torque(Cos - 90)", "--game gym:Pendulum-v1 --max-steps 5")
    assert page.inner_text("#ending").startswith("Time ran out at tick 5.")
    assert page.get_attribute(".acted", "data-note") == "◀ -2"


def test_a_closed_sub_tree_shows_its_own_result(page, run, tmp_path):
    tree = "define Clear { non { EnemyAhead } } selector { sequence { Clear WalkRight } NOP }"
    replay(page, run, tmp_path, tree, "--no-enemies", at=3)
    assert page.locator(".name").first.get_attribute("data-note") == "✓"


def test_a_lasting_action_keeps_the_marks_that_led_to_it(page, run, tmp_path):
    tree = "sequence { (Cos > -2) loop 5 { Torque(1) } }"
    replay(page, run, tmp_path, tree, "--game gym:Pendulum-v1 --max-steps 5", at=3)
    assert "Cos" in page.inner_text(".success.earlier")


def test_a_casts_map_works_by_keyboard_on_a_phone(page, run, tmp_path):
    game = f"--game {ROOT / 'python/tests/toy_tasks.py'}"
    run(f"evolve {game} --search map-elites --traits Vent --cells 4 --total-steps 30000 --out run")
    run(f"report run {game}")
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((tmp_path / "run/report/index.html").as_uri())
    page.click("[data-index='0']")
    page.keyboard.press("ArrowRight")
    shown = page.locator(".character:visible")
    file = sorted((tmp_path / "run").glob("cast-*.bt"))[1]
    assert shown.locator("h3").inner_text() == file.name
    assert shown.locator("pre").inner_text().split() == file.read_text().split()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    shown.locator(".replay").click()
    page.wait_for_selector(".acted")
    page.go_back()
    assert shown.locator("h3").inner_text() == file.name

    page.set_viewport_size({"width": 390, "height": 300})
    page.click("[data-index='0']")
    assert page.evaluate(IN_VIEW, ".character:not([hidden]) dl")
    again = json.loads(run(shown.locator(".eval").inner_text().removeprefix("niwaki") + " --json"))
    shown_score = shown.locator("dd").first.inner_text().split()[0].replace("\u2212", "-")
    assert again["mean_score"] == pytest.approx(float(shown_score), abs=0.06)
