"""The page that holds the charts and their history."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from gazecore import Sample
from gazecore.geometry import sigma_to_degrees
from gazedemo.gui.pages.plots.history import GazeHistory
from gazedemo.gui.widgets import STRETCH, connect_button, create_column, create_label, create_row

if TYPE_CHECKING:
    from gazedemo.gui.pages.plots.charts import GazeCharts

_REDRAW_INTERVAL_MS = 500


class PlotsPage(QWidget):
    """Records every sample, and draws the charts while it is visible."""

    def __init__(self) -> None:
        super().__init__()
        self.history = GazeHistory()
        self.charts: GazeCharts | None = None
        self._threshold = 0.0
        self._screen_size_px = (1.0, 1.0)
        hint = "The heat map and the fixations gather on every page."
        toolbar = create_row(
            create_label(hint, "hint", word_wrap=False),
            STRETCH,
            connect_button(QPushButton("C&lear"), self._clear_history),
        )
        self._layout = create_column(toolbar, margin_px=12)
        self.setLayout(self._layout)
        self._redraw_timer = QTimer(self, interval=_REDRAW_INTERVAL_MS)
        self._redraw_timer.timeout.connect(self._draw_charts)

    def process_sample(self, sample: Sample | None) -> None:
        """Add `sample` to the history."""
        if sample is None:
            return
        self.history.add_sample(sample)
        if sample.profile:
            self._screen_size_px = sample.profile.screen.size_px

    def set_threshold(self, threshold: float) -> None:
        """Set the angular σ̂ that the error chart marks."""
        self._threshold = threshold

    def showEvent(self, event: QShowEvent) -> None:
        if self.charts is None:
            from gazedemo.gui.pages.plots.charts import GazeCharts  # pyqtgraph is slow to import

            self.charts = GazeCharts()
            self._layout.addWidget(self.charts)
        self._redraw_timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._redraw_timer.stop()

    def _clear_history(self) -> None:
        self.history = GazeHistory()

    def _draw_charts(self) -> None:
        if self.charts:
            threshold_deg = sigma_to_degrees(self._threshold)
            self.charts.draw_history(self.history, threshold_deg, self._screen_size_px)
