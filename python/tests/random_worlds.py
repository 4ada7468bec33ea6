"""Random games of things and maps, as fixed answers, and random trees for them."""

KINDS = ["Coin", "Grunt", "Lava", "Wall"]
WAYS = {"North": [0, -1], "South": [0, 1], "East": [1, 0], "West": [-1, 0], "Leap": [2, -1]}
SIDE = 9


def greeting(has_map, ways):
    moves = {f"Move({way})": WAYS[way] for way in ways} | {"Dash(power: 2)": [-2, 0]}
    grunt = {"Hp": {"whole": [0, 3]}, "Asleep": "bool", "Mood": ["Calm", "Angry"]}
    declared = {
        "protocol": 2,
        "deterministic": False,
        "idle": "Wait",
        "measures": {
            "Heat": [0, 1],
            "Ammo": {"whole": [0, 3]},
            "Sees": "bool",
            "Pose": ["Up", "Down"],
        },
        "things": {"Grunt": grunt, "Coin": {}, "Lava": {}, "Wall": {}},
        "solid": ["Wall", "Grunt"],
        "remember": ["Coin", "Grunt"],
        "actions": {
            "Wait": {},
            "Dash": {"power": {"whole": [0, 3]}},
            "Move": {"way": list(WAYS)},
            "Throw": {
                "target": {"thing": ["Grunt", "Wall"]},
                "arc": ["Low", "High"],
                "speed": [0, 9],
            },
        },
        "moves": moves,
    }
    return declared | ({"map": {"#": "Wall", "≈": "Lava", ".": None}} if has_map else {})


def answers(random, has_map, is_real, count):
    """The player wanders, and sees a window of a map that changes now and then."""
    tiles = [random.choices("#≈.", [3, 1, 9], k=SIDE) for _ in range(SIDE)]
    x = y = SIDE // 2

    def maybe(value):
        return None if random.random() < 0.15 else value

    def near(place, reach):
        return place + random.randint(-reach, reach) + is_real * random.choice([0, 0.25, 0.5])

    def thing(kind):
        own = {"x": near(x - 3, 3), "y": near(y, 3)}
        if kind == "Grunt":
            own |= {"id": random.randrange(4), "Hp": maybe(random.randrange(4))}
            own |= {
                "Asleep": maybe(random.random() < 0.5),
                "Mood": maybe(random.choice(["Calm", "Angry"])),
            }
        return own

    for step in range(count):
        x, y = (min(max(it + random.randint(-1, 1), 0), SIDE - 1) for it in (x, y))
        tiles[random.randrange(SIDE)][random.randrange(SIDE)] = random.choice("#.")
        measures = {
            "Heat": maybe(random.randrange(9) / 8),
            "Ammo": maybe(random.randrange(4)),
            "Sees": maybe(random.random() < 0.3),
            "Pose": maybe(random.choice(["Up", "Down"])),
        }
        kinds = KINDS[:2] if has_map else KINDS
        answer = {
            "status": random.choice(["success", "success", "success", "running", "failure"]),
            "reward": 0,
            "done": step == count - 1,
            "measures": measures,
            "at": [near(x - 3, 0), near(y, 0)],
            "things": {it: [thing(it) for _ in range(random.randrange(3))] for it in kinds},
        }
        if has_map and random.random() < 0.9:
            left, top = max(x - 2, 0), max(y - 2, 0)
            rows = [row[left : x + 3] for row in tiles[top : y + 3]]
            rows = ["".join(maybe(it) or " " for it in row) for row in rows]
            answer["map"] = {"x": left - 3, "y": top, "rows": rows}
        if random.random() < 0.3:
            answer["can"] = random.sample(["Move", "Move(East)", "Dash", "Throw", "Wait"], 2)
        yield answer


def tree(random, has_map):
    def kind():
        return random.choice(KINDS)

    def box():
        sides = ["", ", {}: 0", ", {}: -2..1", ", {}: 1..", ", {}: ..-0.5"]
        return kind() + "".join(random.choice(sides).format(it) for it in "xy")

    def number():
        own = ["Heat", "Ammo", "Player.X", "Player.Y", "Grunt.Hp", f"count({box()})"]
        own += [f"{kind()}.{it}" for it in ("X", "Y", "Distance", "Steps", "Steps")]
        if random.random() < 0.75:
            return random.choice(own)
        if random.random() < 0.3:
            return f"since({condition()})"
        return random.choice(["change({})", "min({}, {})", "max({}, {})", "abs({} - {})"]).format(
            number(), number()
        )

    def condition():
        if random.random() < 0.5:
            return f"({number()} {random.choice(['<', '<=', '>', '>='])} {random.choice([number(), 1, 2])})"
        named = ["Sees", "Grunt.Asleep", "(Grunt.Mood != Calm)", "(Pose != Up)", "(Ammo != 1)"]
        named += ["(Ammo - Grunt.Hp != 0)", "known(Pose)", "known(Grunt.Asleep)", "known(Heat)"]
        return random.choice([*named, *[f"any({box()})"] * 5])

    def action():
        avoiding = random.choice(["", f", avoiding: {kind()}"])
        own = [f"go_to({kind()}{avoiding})"] * 4 + [f"flee({kind()}{avoiding})"]
        own += [f"explore({avoiding[2:]})"] * has_map + [f"Move({random.choice([*WAYS])})"]
        target = random.choice(["Grunt", "Wall"])
        return random.choice(
            [*own, f"Dash({number()})", f"Throw({target}, High, speed: {number()})"]
        )

    is_plain = random.random() < 0.4

    def rule():
        steps = [condition() for _ in range(random.randrange(2))] + [action()]
        if is_plain:
            return f"sequence {{ {' '.join(steps)} }}"
        around = random.choice(["sequence", "reactive_sequence", "cooldown 2", "loop 2"])
        return f"{around} {{ {' '.join(steps)} {random.choice(['', action()])} }}"

    root = "selector" if is_plain else random.choice(["selector", "reactive_selector"])
    return f"{root} {{ {' '.join(rule() for _ in range(4))} }}"
