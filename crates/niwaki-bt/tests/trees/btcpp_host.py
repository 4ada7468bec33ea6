"""Runs exported trees in BehaviorTree.CPP with scripted leaves, as docs/exporting.md prescribes.

The file named on the command line holds cases separated by form feeds: a line of digits, which
script the leaves, and then the XML. The format follows it. Each game tick prints a line: how it ended, and its calls.
"""

import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from behaviortreepy import BehaviorTreeFactory, NodeStatus

CALLS_PER_TICK = 5
ROUNDS = 256
ACTION_RESULTS = ["success"] + ["failure"] * 2 + ["running"] * 2 + ["acted"] * 5


class Host:
    """One episode of one tree."""

    def __init__(self, xml: str, script: str) -> None:
        self.script = script
        self.clock = 0
        self.calls: list[str] = []
        self.acted = self.finished = self.under_way = False

        factory = BehaviorTreeFactory()
        root = ElementTree.fromstring(xml)
        for model in root.findall("TreeNodesModel/*"):
            leaf = model.attrib["ID"]
            if model.tag == "Condition":
                factory.register_simple_condition(leaf, self.instant)
            elif leaf == "Plan":
                factory.register_simple_action(leaf, self.instant)
            else:
                factory.register_simple_stateful_action(leaf, self.start, self.go_on)
            # The bindings cannot declare ports, so their values travel in the node's name.
            ports = [port.attrib["name"] for port in model]
            nodes = root.findall("BehaviorTree//*") if ports else []
            for node in (it for it in nodes if it.get("ID", it.tag) == leaf):
                values = [f"{float(node.attrib.pop(port)):.2f}" for port in ports]
                node.set("name", ",".join([leaf, *values]))
                xml = ElementTree.tostring(root, encoding="unicode")
        self.tree = factory.create_tree_from_text(xml)

    def draw(self, call: str) -> int:
        digit = self.script[self.clock * CALLS_PER_TICK + len(self.calls) % CALLS_PER_TICK]
        self.calls.append(call.replace("_", ""))
        return int(digit)

    def instant(self, node: Any) -> Any:
        return NodeStatus.SUCCESS if self.draw(node.name()) % 2 else NodeStatus.FAILURE

    def act(self, call: str) -> Any:
        result = ACTION_RESULTS[self.draw(call)]
        if call == "Größe":
            result = "acted"
        if result in ("success", "failure"):
            return NodeStatus.SUCCESS if result == "success" else NodeStatus.FAILURE
        self.acted, self.finished = True, result == "acted"
        return NodeStatus.RUNNING

    def start(self, node: Any) -> Any:
        return self.act(node.name())

    def go_on(self, node: Any) -> Any:
        return NodeStatus.SUCCESS if self.finished else self.act(node.name() + "+")

    def cycle(self) -> str:
        """One tick of the game, as Nav2 does it."""
        self.acted = False
        if self.tree.tick_once() != NodeStatus.RUNNING:
            return "ended"
        return "acted" if self.acted else "idle"

    def tick(self) -> str:
        """One tick of the game, in a loop that is made for the tree."""
        self.acted = started = False
        for _ in range(ROUNDS):
            if not self.under_way:
                if started:
                    return "idle"
                started = True
            self.under_way = self.tree.tick_exactly_once() == NodeStatus.RUNNING
            if self.acted:
                return "acted"
        self.tree.halt_tree()
        self.under_way = False
        return "spun"


def main() -> None:
    for case in Path(sys.argv[1]).read_text(encoding="utf-8").split("\f"):
        script, xml = case.split("\n", 1)
        host = Host(xml, script)
        for clock in range(len(script) // CALLS_PER_TICK):
            host.clock, host.calls = clock, []
            end = host.tick() if sys.argv[2] == "btcpp" else host.cycle()
            print(end, *host.calls)


if __name__ == "__main__":
    main()
