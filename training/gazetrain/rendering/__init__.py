"""Renders eyes and faces with exact gaze labels from the ICT-FaceKit head model."""

from gazetrain.rendering.dataset import RenderSettings, render_dataset
from gazetrain.rendering.demo import render_demo_frames
from gazetrain.rendering.head_model import load_head_model
from gazetrain.rendering.mesh import HeadMesh
from gazetrain.rendering.renderer import Renderer

__all__ = [
    "HeadMesh",
    "RenderSettings",
    "Renderer",
    "load_head_model",
    "render_dataset",
    "render_demo_frames",
]
