"""The manual's links lead somewhere, and its commands and code run, on small budgets."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

import niwaki

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These install, build, or need a cluster.
NOT_RUN = re.compile(r"cargo (install|bench)|pip |maturin |\./test|ray start|.* --ray ")
SMALL = {"evaluations": 60, "population": 10, "test_seeds": "666"}


def blocks(page, language):
    return [code for kind, code in BLOCK.findall(page.read_text()) if kind == language]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def with_blocks(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """The examples, and studies whose runs are short and do not need Box2D."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    Path("studies").mkdir()
    small = SMALL | {"runs": 1}
    studies = {it.relative_to(ROOT): it.read_text() for it in (ROOT / "studies").glob("*.toml")}
    studies["leaf.toml"] = blocks(ROOT / "docs/tutorial-students.md", "toml")[0]
    for path, whole in studies.items():
        text = re.sub(rf"(?m)^({'|'.join(small)}) = .*|.*LunarLander.*", "", whole)
        head = "".join(f"{key} = {value!r}\n" for key, value in small.items())
        Path(path).write_text(head + text)


def shortened(line):
    """A command line with a small budget, if it searches."""
    if re.search(r"\b(evolve|improve|imitate) ", line):
        line = re.sub(r" --(evaluations|population|test-seeds) [\d-]+", "", line)
        line += "".join(f" --{key.replace('_', '-')} {value}" for key, value in SMALL.items())
    if " imitate " in line:
        line += " --max-steps 10"
    return re.sub(r"(resume .*--evaluations) \d+", r"\1 120", line)


def test_links_lead_somewhere():
    linked = set()
    for page in PAGES:
        for link in re.findall(r"\]\((?!http)(.*?)\)", BLOCK.sub("", page.read_text())):
            file, _, anchor = link.partition("#")
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), f"{page.name}: {link}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {link}"
            linked.add(target)
    assert linked >= set(PAGES[1:])


@with_blocks("sh")
def test_commands_run(page, checkout, script, built):
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    text = text.replace("cargo run --release --example snake --", shlex.quote(built["snake"]))
    text = text.replace("cargo run --release --", "niwaki")
    lines = (re.sub(r"\s+#.*", "", line) for line in text.splitlines())
    commands = "\n".join(shortened(line) for line in lines if not NOT_RUN.match(line))
    if "node " in commands and not shutil.which("node"):
        pytest.skip("node is not installed")
    path = f"{script.parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-exc", commands],
        check=False,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]


@with_blocks("python")
def test_code_runs(page, checkout):
    exec("".join(blocks(page, "python")), {})  # noqa: S102


def test_the_example_files_are_read(command):
    def save(page, language, name):
        Path(name).write_text(blocks(ROOT / "docs" / page, language)[0])

    save("grammars.md", "bnf", "mine.bnf")
    assert len(command("grammar mine.bnf --json")["samples"]) == 4
    save("studies.md", "toml", "mine.toml")
    assert len(command("study mine.toml --list --json")["runs"]) == 40

    page = ROOT / "docs/trees.md"
    for text in blocks(page, "text") + blocks(page, "xml"):
        game = "gym:Pendulum-v1" if "Torque" in text else None
        assert niwaki.Tree.parse(text, game=game).size > 1


def test_the_readme_shows_the_champion():
    shown = niwaki.Tree.parse(blocks(PAGES[0], "text")[0])
    assert shown == niwaki.Tree.load("Champion").opened()
