"""Animations of saved policies, as GIFs: they need no display or ffmpeg, and play wherever a notebook is shown."""

import base64
import io
import os
from html import escape

import numpy as np

from rlcourse import unattended
from rlcourse.errors import CourseError
from rlcourse.experiments.environments import make_environment
from rlcourse.experiments.policies import Policy
from rlcourse.experiments.run import Run

WIDTH = 300
FRAME_EVERY = 3  # Steps. Drawing a frame costs a hundred times more than a step.
LAST_FRAME_MILLISECONDS = 1200


def record(policy: Policy, env_id: str, seed: int = 0, step_limit: int = 500) -> tuple[bytes, float]:
    """Play one episode, and return it as a GIF along with its return."""
    from unittest.mock import patch

    from PIL import Image

    if "rgb_array" not in make_environment(env_id).metadata.get("render_modes", ()):
        raise CourseError(f"{env_id} cannot draw itself, so there is no animation.")
    environment = make_environment(env_id, render_mode="rgb_array")
    state, _ = environment.reset(seed=seed)
    # SDL starts with the first frame, and complains if it looks for a screen or speakers that are not there.
    with patch.dict(os.environ, SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy"):
        environment.render()
    frames: list[Image.Image] = []
    total, rng = 0.0, np.random.default_rng([seed, 1])
    for step in range(step_limit):
        state, reward, terminated, truncated, _ = environment.step(policy.act(np.array([state]), rng)[0])
        total += float(reward)
        if step % FRAME_EVERY == 0 or terminated or truncated or step == step_limit - 1:
            frame = Image.fromarray(environment.render())
            frames.append(frame.reduce(max(1, frame.width // WIDTH)).quantize(32, Image.Quantize.FASTOCTREE))
        if terminated or truncated:
            break
    environment.close()
    milliseconds = 1000 * FRAME_EVERY // environment.metadata.get("render_fps", 30)
    durations = [milliseconds] * (len(frames) - 1) + [LAST_FRAME_MILLISECONDS]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue(), total


def animate(run: Run, seed: int = 0) -> None:
    """Show the same episode as played early in training, midway and at the end."""
    if unattended.current():
        return
    from IPython.display import HTML, display

    figures = []
    for caption, policy in {**run.snapshots, "at the end": run.policy}.items():
        gif, total = record(policy, run.env_id, seed)
        text = escape(f"{caption}: return {total:.0f}")
        source = f"data:image/gif;base64,{base64.b64encode(gif).decode()}"
        figures.append(
            f'<figure style="margin:0;flex:0 1 {WIDTH}px"><img alt="The agent playing {escape(run.env_id)}, {text}"'
            f' src="{source}" style="width:100%"><figcaption style="text-align:center">{text}</figcaption></figure>'
        )
    display(HTML(f'<div style="display:flex;gap:8px">{"".join(figures)}</div>'))
