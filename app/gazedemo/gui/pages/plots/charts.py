"""Charts of gaze, σ̂ and frame rate over time, with a heat map and a fixation map."""

from typing import Any, NamedTuple

import cv2
import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt

from gazecore.arrays import Array
from gazedemo.gui import theme
from gazedemo.gui.pages.plots.history import EyeRecord, GazeHistory

_TIME_SPAN_S = 15
_MAX_ERROR_DEG = 14
_MAX_SYMBOL_SIZE_PX = 40


class EyeCurves(NamedTuple):
    """The plot items for one eye's `EyeRecord` values."""

    rightward: Any
    upward: Any
    error: Any

    def set_records(self, times_s: Array, records: list[EyeRecord]) -> None:
        """Plot `records`, with a gap at each NaN."""
        errors_deg = np.minimum([record.error_deg for record in records], _MAX_ERROR_DEG)
        rightward_deg = [record.rightward_deg for record in records]
        upward_deg = [record.upward_deg for record in records]
        self.rightward.setData(times_s, rightward_deg, connect="finite")
        self.upward.setData(times_s, upward_deg, connect="finite")
        self.error.setData(times_s, errors_deg, connect="finite")


class GazeCharts(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """Draws a `GazeHistory`."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Charts of gaze, expected error, speed, heat map and fixations")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._create_plots()

    def draw_history(
        self, history: GazeHistory, threshold_deg: float, screen_size_px: tuple[float, float]
    ) -> None:
        """Update every chart."""
        if self._colours != theme.colours:
            self._create_plots()
        self._threshold_line.setValue(threshold_deg)
        self._draw_time_series(history)
        self._draw_maps(history, QRectF(0, 0, *screen_size_px))

    def _draw_time_series(self, history: GazeHistory) -> None:
        records = history.records
        times_s = np.array([record.t_s - records[-1].t_s for record in records])
        frames_per_second = np.arange(len(records)) - times_s.searchsorted(times_s - 1.0)
        self.frame_rate_curve.setData(times_s, frames_per_second)
        self.latency_curve.setData(times_s, [record.latency_ms for record in records])
        self.right_eye_curves.set_records(times_s, [record.right_eye for record in records])
        self.left_eye_curves.set_records(times_s, [record.left_eye for record in records])

    def _draw_maps(self, history: GazeHistory, screen_rect: QRectF) -> None:
        intensity = np.sqrt(cv2.GaussianBlur(history.heat_map_s, (0, 0), 2))
        self.heat_map.setImage(intensity, levels=(0, max(intensity.max(), 1e-6)), rect=screen_rect)
        fixations = history.fixations
        sizes_px = [
            min(6 + 16 * fixation.duration_s**0.5, _MAX_SYMBOL_SIZE_PX) for fixation in fixations
        ]
        self._fixation_curve.setData(
            [fixation.x for fixation in fixations],
            [fixation.y for fixation in fixations],
            symbolSize=sizes_px or 1,
        )
        for plot in self._map_plots:
            plot.setRange(screen_rect, padding=0)

    def _create_plots(self) -> None:
        self._colours = theme.colours
        self.clear()
        self.setBackground(self._colours.panel)
        self.ci.setSpacing(10)
        self._create_eye_plots()
        self._create_speed_plot()
        self._create_map_plots()
        self.ci.layout.setColumnStretchFactor(0, 3)
        self.ci.layout.setColumnStretchFactor(1, 2)

    def _create_eye_plots(self) -> None:
        colours = self._colours
        legend = self._format_legend("left eye", "right eye")
        error_title = f"Expected error (°), and threshold: {legend}"
        plots = (
            self._add_time_plot((0, 0), f"Gaze to your right (°): {legend}", (-35, 35)),
            self._add_time_plot((1, 0), f"Gaze upward (°): {legend}", (-35, 20)),
            self._add_time_plot((2, 0), error_title, (0, _MAX_ERROR_DEG)),
        )
        self.left_eye_curves = EyeCurves(*(plot.plot(pen=colours.accent) for plot in plots))
        self.right_eye_curves = EyeCurves(*(plot.plot(pen=colours.warning) for plot in plots))
        threshold_pen = pg.mkPen(colours.text, style=Qt.PenStyle.DashLine)
        self._threshold_line = plots[-1].addLine(y=0, pen=threshold_pen)

    def _create_speed_plot(self) -> None:
        legend = self._format_legend("frames a second", "latency (ms)")
        plot = self._add_time_plot((2, 1), legend, (0, 65))
        self.frame_rate_curve = plot.plot(pen=self._colours.accent)
        self.latency_curve = plot.plot(pen=self._colours.warning)

    def _create_map_plots(self) -> None:
        heat_plot = self._add_plot((0, 1), "Heat map")
        fixation_plot = self._add_plot((1, 1), "Fixations, sized by duration")
        self._map_plots = (heat_plot, fixation_plot)
        for plot in self._map_plots:
            plot.invertY()
            plot.showAxes(True, showValues=False)
        self.heat_map = pg.ImageItem(colorMap="viridis")
        heat_plot.addItem(self.heat_map)
        brush = theme.apply_opacity(self._colours.accent, 0.45)
        self._fixation_curve = fixation_plot.plot(
            pen=self._colours.border, symbol="o", symbolBrush=brush, symbolPen=None
        )

    def _add_plot(self, cell: tuple[int, int], title: str) -> Any:
        plot = self.addPlot(*cell, enableMenu=False)
        plot.setTitle(title, color=self._colours.text, size="10pt")
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        for side in ("left", "bottom", "top", "right"):
            plot.getAxis(side).setPen(self._colours.border)
            plot.getAxis(side).setTextPen(self._colours.secondary_text)
        return plot

    def _add_time_plot(
        self, cell: tuple[int, int], title: str, value_range: tuple[float, float]
    ) -> Any:
        plot = self._add_plot(cell, title)
        plot.setRange(xRange=(-_TIME_SPAN_S, 0), yRange=value_range, padding=0.02)
        plot.getAxis("left").setWidth(34)
        plot.getAxis("bottom").setTicks([[(t_s, f"{t_s} s") for t_s in range(-_TIME_SPAN_S, 1, 5)]])
        return plot

    def _format_legend(self, accent_name: str, warning_name: str) -> str:
        return (
            f'<font color="{self._colours.accent}">{accent_name}</font>, '
            f'<font color="{self._colours.warning}">{warning_name}</font>'
        )
