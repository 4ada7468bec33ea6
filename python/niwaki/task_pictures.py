"""Frames of a user's environment, for a replay."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Picture = str | tuple[int, int, bytes] | None
"""Rows of text, or a width, a height and the red, green and blue of each pixel."""

_MODES = ("rgb_array", "ansi")


class Camera:
    """Turns an environment's drawing on, and takes its pictures. Without one it takes none."""

    def __init__(self, env: Any) -> None:
        metadata = getattr(env, "metadata", None) or {}
        offered = [mode for mode in _MODES if mode in metadata.get("render_modes", ())]
        if offered and getattr(env, "render_mode", None) not in _MODES:
            getattr(env, "unwrapped", env).render_mode = offered[0]
        self._render = getattr(env, "render", None)
        self.rate = max(1, round(metadata.get("render_fps") or 10))

    def __call__(self) -> Picture:
        if self._render is None:
            return None
        try:
            with _without_devices():
                frame = self._render()
        except Exception as error:  # noqa: BLE001 - a replay has the measures without it
            self._render = None
            if not isinstance(error, NotImplementedError):
                warnings.warn(f"the replay has no pictures: `render` said {error}", stacklevel=1)
            return None
        if frame is None or isinstance(frame, str):
            return frame
        import numpy as np

        pixels = np.atleast_3d(frame)
        is_share = pixels.dtype.kind == "f" and pixels.max() <= 1
        pixels = (pixels * 255 if is_share else pixels).astype(np.uint8)
        height, width = pixels.shape[:2]
        return width, height, np.broadcast_to(pixels[..., :3], (height, width, 3)).tobytes()


@contextmanager
def _without_devices() -> Iterator[None]:
    """Keeps pygame from looking for a screen and speakers, which a picture does not need."""
    unset = {"SDL_VIDEODRIVER", "SDL_AUDIODRIVER"} - set(os.environ)
    os.environ.update(dict.fromkeys(unset, "dummy"))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]
