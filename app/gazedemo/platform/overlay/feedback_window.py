"""The substitute for an overlay, on a Wayland desktop without Xwayland."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap, QRegion, QScreen
from PySide6.QtWidgets import QLabel, QWidget

from gazedemo.platform.overlay.window import render_widget

_TITLE = "gazedemo: map of the screen (set it to Always on Top)"
_MAP_SCALE = 0.4


class FeedbackWindow:
    """Shows the overlay as a map in an ordinary window, and a magnified view in full screen."""

    def __init__(self, widget: QWidget, screen: QScreen) -> None:
        self._widget = widget
        self._screen = screen
        self.map_view = _create_view(screen)
        self.map_view.resize(screen.size() * _MAP_SCALE)
        self.map_view.show()
        self.full_view = _create_view(screen)

    def present(self, mask: QRegion, dirty_region: QRegion | None = None) -> None:
        is_screen_covered = mask == QRegion(self._widget.rect())
        view = self.full_view if is_screen_covered else self.map_view
        size = self._widget.size()
        if not is_screen_covered:
            size.scale(view.size(), Qt.AspectRatioMode.KeepAspectRatio)
        image = render_widget(self._widget, mask, size * view.devicePixelRatio())
        view.setPixmap(QPixmap.fromImage(image))
        if not is_screen_covered:
            self.full_view.hide()
        elif not view.isVisible():
            view.setGeometry(self._screen.geometry())
            view.showFullScreen()

    def close(self) -> None:
        self.map_view.close()
        self.full_view.close()


def _create_view(screen: QScreen) -> QLabel:
    view = QLabel(scaledContents=True)
    view.setWindowTitle(_TITLE)
    view.setStyleSheet("background: grey")
    view.setMinimumSize(QSize(160, 90))
    view.setScreen(screen)
    view.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
    view.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
    view.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    return view
