"""Creates the closed-loop rendered users of `gazetrain`."""

from pathlib import Path

from gazetrain.rendering import HeadMesh, Renderer, load_head_model
from gazetrain.simulation import RenderedUser


class RenderedUserFactory:
    """Holds the renderer that all users share."""

    def __init__(self, head_model_path: Path) -> None:
        mesh = HeadMesh(load_head_model(head_model_path), whole_head=True)
        self._renderer = Renderer(mesh)

    def create_user(self, seed: int) -> RenderedUser:
        """Return the user that `seed` determines, at time 0."""
        return RenderedUser(self._renderer, seed)
