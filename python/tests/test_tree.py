import copy
import pickle
from pathlib import Path
from xml.etree import ElementTree

import pytest

from niwaki import NiwakiError, Tree, _native, prune

TEXT = "selector { sequence { EnemyAhead JumpLeft } RunRightSafe }"


def test_text_and_xml_give_the_tree_back():
    tree = Tree.parse(TEXT)
    assert Tree.parse(str(tree)) == Tree.parse(tree.export("xml")) == tree
    assert tree != Tree.load("RunRightSafe") and tree != TEXT
    assert len({tree, Tree.parse(TEXT)}) == 1
    assert (tree.size, [block.size for block in tree.blocks]) == (5, [3, 1])
    assert repr(tree) == f"<Tree {TEXT}>"


@pytest.mark.parametrize("to", ["text", "xml", "dot", "svg", "btcpp"])
def test_exports_are_those_of_the_command_line(command, to):
    Path("a.bt").write_bytes(b"\xef\xbb\xbf" + TEXT.encode() + b" \r\n")
    command(f"export a.bt --to {to} --out theirs")
    Tree.load("a.bt").save("ours", to)
    assert Path("ours").read_text() == Path("theirs").read_text()


def test_the_extension_chooses_the_format(tmp_path):
    tree = Tree.parse(TEXT)
    for name, to in [("a.bt", "text"), ("a.XML", "xml"), ("a.svg", "svg")]:
        tree.save(tmp_path / name)
        assert (tmp_path / name).read_text() == tree.export(to)
    with pytest.raises(NiwakiError, match="tells no format"):
        tree.save(tmp_path / "a.png")
    assert not (tmp_path / "a.png").exists()


def test_a_notebook_gets_a_picture():
    picture = ElementTree.fromstring(Tree.parse(TEXT)._repr_svg_())
    assert picture.tag.endswith("svg") and "EnemyAhead" in "".join(picture.itertext())


def test_a_pickle_keeps_the_leaves_of_any_game():
    leaves = [("Far", "condition", ["limit"], "is far"), ("Go", "action", [], "goes")]
    declared = (leaves, 'define Twice "goes twice" { sequence { Go Go } }')
    foreign = _native.restore_tree("sequence { Far(0.5) Twice }", declared)
    for tree in [Tree.parse(TEXT), foreign]:
        for other in [pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree)]:
            assert other == tree and other.export("btcpp") == tree.export("btcpp")


def test_faults_name_their_cause_and_place(tmp_path):
    with pytest.raises(NiwakiError, match=r"line 2, column 1: .*`JumpLeft`"):
        Tree.parse("sequence {\nJumpLeftt }")
    with pytest.raises(NiwakiError, match="missing.bt"):
        Tree.load(tmp_path / "missing.bt")
    with pytest.raises(NiwakiError, match="unknown format `png`"):
        Tree.parse(TEXT).export("png")


def test_comments_survive_pruning_saving_and_pickling(tmp_path):
    text = "# my notes\nselector {\n  loop 1 { RunRight }  # why\n  Fire  # never\n}"
    pruned = prune(Tree.parse(text), [1], max_trials=0).tree
    pickle.loads(pickle.dumps(pruned)).save(tmp_path / "tree.bt")
    saved = (tmp_path / "tree.bt").read_text()
    assert saved == "# my notes\nloop 1 { RunRight }  # why\n"
    assert Tree.parse(saved) in {Tree.parse("loop 1 { RunRight }")}


def test_save_replaces_only_its_own_kind_without_force(tmp_path):
    tree, other = Tree.parse(TEXT), Tree.load("RunRightSafe")
    for name in ["a.bt", "a.py"]:
        (tmp_path / name).write_text("my work")
        with pytest.raises(NiwakiError, match="force=True"):
            tree.save(tmp_path / name)
        assert (tmp_path / name).read_text() == "my work"
        tree.save(tmp_path / name, force=True)
    other.save(tmp_path / "a.py")
    assert (tmp_path / "a.py").read_text() == other.export("python")
