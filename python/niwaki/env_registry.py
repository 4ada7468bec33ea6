"""Makes the benchmark known to Gymnasium, if that is installed."""

ENV_ID = "niwaki/Platformer-v0"


def register() -> None:
    """Registers the environment. Its code is not imported until someone makes it."""
    try:
        import gymnasium
    except ImportError:
        return
    if ENV_ID not in gymnasium.registry:
        gymnasium.register(
            ENV_ID,
            entry_point="niwaki.env:PlatformerEnv",
            vector_entry_point="niwaki.env_vector:PlatformerVectorEnv",
        )
