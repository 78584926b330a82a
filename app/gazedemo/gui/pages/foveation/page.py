"""Foveated rendering of a text or an image, with the fraction of pixels that it saves."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QFileDialog, QPushButton, QWidget

from gazecore import GazeError, Sample
from gazecore.interaction import FoveationStatistics
from gazecore.sources import IMAGE_SUFFIXES, read_image
from gazedemo import text
from gazedemo.controllers.notifier import Notifier
from gazedemo.gui import drawing, theme
from gazedemo.gui.coordinates import GazeMapper
from gazedemo.gui.pages.foveation.view import FoveatedView, ScenePainter
from gazedemo.gui.widgets import connect_button, create_column, create_label, create_row

_MAX_CHARACTER_COUNT = 20_000  # more than any screen shows
_STATISTICS_INTERVAL_MS = 1000
_DEFAULT_TEXT = (
    "Your eyes see fine detail only in a patch about as wide as your thumb at arm's length. "
    "Everything outside it is coarse, and you never notice, because your eyes jump three or four "
    "times a second to whatever you want to see. This page uses that. It is drawn sharply where "
    "you look, and with ever fewer pixels further out.\n\n"
    "A tracker is never exactly right, so the sharp patch needs a margin. A fixed margin must be "
    "wide enough for bad moments, and wastes pixels in all the good ones. Here the margin follows "
    "the tracker's own estimate of its error: it is narrow while your eyes are easy to read, and "
    "it opens when there is glare, when the light is dim, or when you move.\n\n"
    "If the text seems sharp wherever you read, it is working. Ask someone to look over your "
    "shoulder: they will see a clear spot that races along the lines.\n\n"
)


class FoveationPage(QWidget):
    """Shows a `FoveatedView` of the default text, or of a file that the user opens."""

    def __init__(self, map_gaze: GazeMapper, notifier: Notifier) -> None:
        super().__init__()
        self._map_gaze = map_gaze
        self._notifier = notifier
        self._statistics = FoveationStatistics()
        self.view = FoveatedView(partial(_paint_text, _DEFAULT_TEXT * 3))
        self.statistics_label = create_label()
        self.statistics_label.setFixedHeight(36)
        open_button = connect_button(QPushButton("&Open a picture or text…"), self._choose_file)
        toolbar = create_row(self.statistics_label, open_button)
        toolbar.setStretch(0, 1)
        self.setLayout(create_column(toolbar, self.view, margin_px=12))
        timer = QTimer(self, interval=_STATISTICS_INTERVAL_MS)
        timer.timeout.connect(self._show_statistics)
        timer.start()

    def process_sample(self, sample: Sample | None) -> None:
        """Move the sharp region to the gaze of `sample`, unless the eyes are closed."""
        if not self.isVisible() or (sample and sample.seen and sample.seen.eyes_closed):
            return
        self.view.point = self._map_gaze(sample, self.view)
        if self.view.point:
            self._statistics.add_point(self.view.point)

    def show_file(self, path: Path) -> None:
        """Display the image or UTF-8 text at `path`, or post the reason why it cannot be read."""
        try:
            self.view.set_scene(_load_scene(path))
        except UnicodeError:
            self._notifier.post_warning(f"{path.name} is neither an image nor UTF-8 text.")
        except (GazeError, OSError) as error:
            self._notifier.post_error(error)

    def _choose_file(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Open a picture or a text file")
        if path:
            self.show_file(Path(path))

    def _show_statistics(self) -> None:
        if not self.isVisible():
            return
        size_px = (self.view.width(), self.view.height())
        fractions = self._statistics.compute_rendered_fractions(size_px)
        if fractions is None:
            self.statistics_label.setText(text.CALIBRATE_FIRST)
            return
        adaptive_fraction, fixed_fraction = fractions
        saved_percent = round(100 * (1 - adaptive_fraction / fixed_fraction))
        self.statistics_label.setText(
            f"Pixels needed: {adaptive_fraction:.0%} with a radius that follows the expected "
            f"error, and {fixed_fraction:.0%} with a fixed radius of equal coverage. "
            f"Saved against the fixed radius: {saved_percent}%."
        )


def _load_scene(path: Path) -> ScenePainter:
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return partial(_paint_image, drawing.convert_to_qimage(read_image(path)))
    with path.open(encoding="utf-8-sig") as file:
        return partial(_paint_text, file.read(_MAX_CHARACTER_COUNT))


def _paint_text(content: str, painter: QPainter, rect: QRectF) -> None:
    painter.fillRect(rect, QColor(theme.colours.panel))
    font = painter.font()
    font.setPixelSize(21)
    painter.setFont(font)
    painter.setPen(QColor(theme.colours.text))
    painter.drawText(rect.adjusted(40, 28, -40, -20), Qt.TextFlag.TextWordWrap, content)


def _paint_image(image: QImage, painter: QPainter, rect: QRectF) -> None:
    painter.fillRect(rect, QColor(theme.colours.background))
    image_rect = drawing.fit_rect(image.width(), image.height(), rect)
    size = (image_rect.size() * painter.device().devicePixelRatioF()).toSize()
    scaled_image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    painter.drawImage(image_rect, scaled_image)
