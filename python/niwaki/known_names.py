"""The meanings that Gymnasium's documentation gives to observations and actions, as names."""

from collections.abc import Iterable


def _each(parts: str, endings: Iterable[object]) -> str:
    """Each part with each ending."""
    return " ".join(f"{part}{ending}" for part in parts.split() for ending in endings)


def _planar(joints: str, action: str) -> tuple[str, str]:
    """A MuJoCo robot that moves in a plane, with a motor at each joint."""
    spins = _each(joints, ["Spin"])
    return f"Height Angle {joints} SpeedX SpeedZ Spin {spins}", f"{action} {joints}"


_CAR = "Position Velocity"
_LANDER = "X Y SpeedX SpeedY Angle Spin RightContact LeftContact"
_LEGS = _each("Left Right", ["Hip", "HipSpin", "Knee", "KneeSpin", "Foot"])
_WALKER = (
    f"Angle Spin SpeedX SpeedY {_LEGS} {_each('Lidar', range(10))}",
    "Walk LeftHip LeftKnee RightHip RightKnee",
)
_BLACKJACK = "PlayerSum DealerCard UsableAce", "Stick Hit"
_CLIFF = "Cell", "Up Right Down Left"
_LAKE = "Cell", "Left Down Right Up"

_TORSO = "Height TurnW TurnX TurnY TurnZ"
_TORSO_SPEEDS = _each("Speed Spin", "XYZ")
_ANT_JOINTS = _each("FrontLeft FrontRight BackLeft BackRight", ["Hip", "Ankle"])
_ANT = f"{_TORSO} {_ANT_JOINTS} {_TORSO_SPEEDS} {_each(_ANT_JOINTS, ['Spin'])}"
_ANT_MOTORS = "Walk " + _each("BackRight FrontLeft FrontRight BackLeft", ["Hip", "Ankle"])
_ARM = "ShoulderPan ShoulderLift UpperArmRoll ElbowFlex ForearmRoll WristFlex WristRoll"
_LIMBS = (
    _each("Right Left", ["HipX", "HipZ", "HipY", "Knee"])
    + " "
    + _each("Right Left", ["ShoulderOne", "ShoulderTwo", "Elbow"])
)
_BODY_JOINTS = f"AbdomenZ AbdomenY AbdomenX {_LIMBS}"
_HUMANOID = (
    (
        f"{_TORSO} {_BODY_JOINTS} {_TORSO_SPEEDS} {_each(_BODY_JOINTS, ['Spin'])} "
        f"{_each('Inertia', range(130))} {_each('BodySpeed', range(78))} "
        f"{_each(_BODY_JOINTS, ['Force'])} {_each('Contact', range(78))}"
    ),
    f"Move AbdomenY AbdomenZ AbdomenX {_LIMBS}",
)

NAMES: dict[str, tuple[str, str]] = {
    "Acrobot": ("Cos1 Sin1 Cos2 Sin2 Spin1 Spin2", "TorqueMinus NoTorque TorquePlus"),
    "Ant": (_ANT, _ANT_MOTORS),
    "Ant-v5": (f"{_ANT} {_each('Contact', range(78))}", _ANT_MOTORS),
    "BipedalWalker": _WALKER,
    "BipedalWalkerHardcore": _WALKER,
    "Blackjack": _BLACKJACK,
    "CartPole": ("Position Velocity Angle Spin", "PushLeft PushRight"),
    "CliffWalking": _CLIFF,
    "CliffWalkingSlippery": _CLIFF,
    "FrozenLake": _LAKE,
    "FrozenLake8x8": _LAKE,
    "HalfCheetah": _planar(_each("Back Front", ["Thigh", "Shin", "Foot"]), "Run"),
    "Hopper": _planar("Thigh Leg Foot", "Hop"),
    "Humanoid": _HUMANOID,
    "HumanoidStandup": _HUMANOID,
    "InvertedDoublePendulum": (
        "Position Sin1 Sin2 Cos1 Cos2 Velocity Spin1 Spin2 Constraint",
        "Push Force",
    ),
    "InvertedPendulum": ("Position Angle Velocity Spin", "Push Force"),
    "LunarLander": (_LANDER, "Coast FireLeft FireMain FireRight"),
    "LunarLander, continuous": (_LANDER, "Engines Main Side"),
    "LunarLanderContinuous": (_LANDER, "Engines Main Side"),
    "MountainCar": (_CAR, "PushLeft Coast PushRight"),
    "MountainCarContinuous": (_CAR, "Push Force"),
    "Pendulum": ("Cos Sin Spin", "Torque Torque"),
    "Pusher": (
        f"{_ARM} {_each(_ARM, ['Spin'])} {_each('Tip Object Goal', 'XYZ')}",
        f"Push {_ARM}",
    ),
    "Reacher": (
        "Cos1 Cos2 Sin1 Sin2 TargetX TargetY Spin1 Spin2 GapX GapY",
        "Reach Shoulder Elbow",
    ),
    "Swimmer": (
        "Angle Rotor1 Rotor2 SpeedX SpeedY Spin Rotor1Spin Rotor2Spin",
        "Swim Rotor1 Rotor2",
    ),
    "Taxi": ("State", "South North East West PickUp DropOff"),
    "Walker2d": _planar(_each("Right Left", ["Thigh", "Leg", "Foot"]), "Walk"),
    "phys2d/CartPole": ("Position Velocity Angle Spin", "PushLeft PushRight"),
    "phys2d/Pendulum": ("Cos Sin Spin", "Torque Torque"),
    "tabular/Blackjack": _BLACKJACK,
    "tabular/CliffWalking": _CLIFF,
}
"""The measures, and the discrete actions or else the one action and its numbers."""


def find(name: str, is_discrete: bool) -> tuple[list[str], list[str]]:
    """The names for an environment's id. Both lists are empty for one that is not known."""
    stem = name.rpartition("-v")[0]
    names = NAMES.get(name, NAMES.get(stem, ("", "")))
    if not is_discrete:
        names = NAMES.get(f"{stem}, continuous", names)
    return names[0].split(), names[1].split()


_KNOWN_EARLIER = {
    "Acrobot",
    "BipedalWalker",
    "BipedalWalkerHardcore",
    "Blackjack",
    "CartPole",
    "CliffWalking",
    "FrozenLake",
    "FrozenLake8x8",
    "InvertedPendulum",
    "LunarLander",
    "LunarLanderContinuous",
    "MountainCar",
    "MountainCarContinuous",
    "Pendulum",
    "Taxi",
}
"""The environments whose leaves had names in earlier releases. Others had `Obs4` and the like."""

_EARLIER_NAMES = {"RightContact": "LeftLeg", "LeftContact": "RightLeg"}
"""The lander's legs were named the wrong way round."""


def find_earlier(name: str, is_discrete: bool) -> tuple[list[str], list[str]]:
    """What `find` gave in earlier releases. Stored trees and runs still use those names."""
    if name.rpartition("-v")[0] not in _KNOWN_EARLIER:
        return [], []
    measures, actions = find(name, is_discrete)
    return [_EARLIER_NAMES.get(it, it) for it in measures], actions
