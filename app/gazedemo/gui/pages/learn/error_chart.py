"""A chart of a profile's measured error against its number of samples."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt

from gazecore.calibration import ErrorMeasurement
from gazedemo.gui import theme

_TITLE = "Median error on each new session, before the profile learnt from it"
_EMPTY_TITLE = "The error appears here after the next calibration, exercise or batch of clicks"
_MIN_ERROR_RANGE_DEG = 3.0
_MIN_SAMPLE_RANGE = 50


class ErrorChart(pg.PlotWidget):  # type: ignore[misc]
    """Draws `Profile.error_history`."""

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAccessibleName("Chart of the measured error against the number of samples")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(8, 6, 16, 6)
        self.curve = self.plot(symbol="o", symbolSize=8, symbolPen=None)

    def draw_history(self, history: Sequence[ErrorMeasurement]) -> None:
        """Plot `history` in the colours of the current theme."""
        colours = theme.colours
        sample_counts = [measurement.sample_count for measurement in history]
        errors_deg = [math.degrees(measurement.error_rad) for measurement in history]
        self.curve.setData(sample_counts, errors_deg)
        self.curve.setPen(colours.accent)
        self.curve.setSymbolBrush(colours.accent)
        self.setBackground(colours.panel)
        self.setTitle(_TITLE if history else _EMPTY_TITLE, color=colours.text, size="10pt")
        for side, label in (("left", "Error (°)"), ("bottom", "Samples")):
            axis = self.getAxis(side)
            axis.setLabel(label)
            axis.setPen(colours.border)
            axis.setTextPen(colours.secondary_text)
        self.setRange(
            xRange=(0, 1.05 * max([_MIN_SAMPLE_RANGE, *sample_counts])),
            yRange=(0, 1.1 * max([_MIN_ERROR_RANGE_DEG, *errors_deg])),
            padding=0,
        )
