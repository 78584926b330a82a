"""Converts a sample's gaze point to a widget's coordinates."""

from collections.abc import Callable

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from gazecore import GazePoint, Sample
from gazedemo.platform.display import Display

type GazeMapper = Callable[[Sample | None, QWidget], GazePoint | None]


def map_gaze_to_widget(
    display: Display, sample: Sample | None, widget: QWidget
) -> GazePoint | None:
    """Return the filtered point of `sample`, which lies on `display`, relative to `widget`."""
    if sample is None or sample.filtered is None or sample.profile is None:
        return None
    origin = widget.mapToGlobal(QPointF())
    return display.map_gaze_point(sample.filtered, sample.profile.screen, origin)
