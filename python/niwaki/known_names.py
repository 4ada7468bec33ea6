"""The meanings that Gymnasium's documentation gives to observations and actions, as names."""

_CAR = "Position Velocity"
_LANDER = "X Y SpeedX SpeedY Angle Spin LeftLeg RightLeg"
_LEGS = " ".join(
    f"{leg}{part}"
    for leg in ("Left", "Right")
    for part in ("Hip", "HipSpin", "Knee", "KneeSpin", "Foot")
)
_LIDAR = " ".join(f"Lidar{ray}" for ray in range(10))
_WALKER = f"Angle Spin SpeedX SpeedY {_LEGS} {_LIDAR}", "Walk LeftHip LeftKnee RightHip RightKnee"

NAMES: dict[str, tuple[str, str]] = {
    "Acrobot": ("Cos1 Sin1 Cos2 Sin2 Spin1 Spin2", "TorqueMinus NoTorque TorquePlus"),
    "BipedalWalker": _WALKER,
    "BipedalWalkerHardcore": _WALKER,
    "Blackjack": ("PlayerSum DealerCard UsableAce", "Stick Hit"),
    "CartPole": ("Position Velocity Angle Spin", "PushLeft PushRight"),
    "CliffWalking": ("Cell", "Up Right Down Left"),
    "FrozenLake": ("Cell", "Left Down Right Up"),
    "FrozenLake8x8": ("Cell", "Left Down Right Up"),
    "InvertedPendulum": ("Position Angle Velocity Spin", "Push Force"),
    "LunarLander": (_LANDER, "Coast FireLeft FireMain FireRight"),
    "LunarLander, continuous": (_LANDER, "Engines Main Side"),
    "MountainCar": (_CAR, "PushLeft Coast PushRight"),
    "MountainCarContinuous": (_CAR, "Push Force"),
    "Pendulum": ("Cos Sin Spin", "Torque Torque"),
    "Taxi": ("State", "South North East West PickUp DropOff"),
}
"""The measures, and the discrete actions or else the one action and its numbers."""

NAMES["LunarLanderContinuous"] = NAMES["LunarLander, continuous"]


def find(name: str, is_discrete: bool) -> tuple[list[str], list[str]]:
    """The names for an environment's id. Both lists are empty for one that is not known."""
    stem = name.rpartition("-v")[0]
    names = NAMES.get(stem, ("", ""))
    if not is_discrete:
        names = NAMES.get(f"{stem}, continuous", names)
    return names[0].split(), names[1].split()
