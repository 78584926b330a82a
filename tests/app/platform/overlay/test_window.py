"""The contract of `OverlayWindow`. The X server stands in for Xwayland."""

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QRegion
from PySide6.QtWidgets import QWidget

from gazecore.interaction.desktop import MouseButton
from gazedemo.platform.overlay import create_overlay_window
from gazedemo.platform.overlay.feedback_window import FeedbackWindow
from helpers.window_driver import wait_until

MASK = QRegion(QRect(600, 400, 200, 100))
POSITION = (700, 450)
RED = "#ff0000"
BLUE = "#0000ff"


class ColouredWidget(QWidget):
    colour = RED
    raise_count = 0

    def paintEvent(self, event):
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(self.colour))

    def raise_(self):
        self.raise_count += 1
        super().raise_()


@pytest.fixture
def widget(qapp, qtbot):
    widget = ColouredWidget()
    qtbot.addWidget(widget)
    widget.setGeometry(qapp.primaryScreen().geometry())
    return widget


@pytest.fixture
def open_window(qapp, widget, monkeypatch):
    """A function that returns the overlay window for a Qt platform name."""
    windows = []

    def open_overlay_window(platform_name):
        with monkeypatch.context() as context:
            context.setattr(QGuiApplication, "platformName", lambda: platform_name)
            windows.append(create_overlay_window(widget, qapp.primaryScreen()))
        return windows[-1]

    yield open_overlay_window
    for window in windows:
        window.close()


def read_screen_colour(position=POSITION):
    return (
        QGuiApplication.primaryScreen()
        .grabWindow(0, *position, 1, 1)
        .toImage()
        .pixelColor(0, 0)
        .name()
    )


@pytest.mark.parametrize("platform_name", ["xcb", "wayland"])
def test_window_shows_updates_and_hides_masked_part(x11, widget, open_window, platform_name):
    window = open_window(platform_name)
    for colour in (RED, BLUE):
        widget.colour = colour
        window.present(MASK)
        wait_until(lambda: read_screen_colour() == widget.colour, timeout_s=10)
    assert read_screen_colour((599, 450)) != BLUE
    window.present(QRegion())
    wait_until(lambda: read_screen_colour() != BLUE, timeout_s=10)


@pytest.mark.parametrize("platform_name", ["xcb", "wayland"])
def test_input_passes_through_window(x11, open_input, open_window, desktop, platform_name):
    open_window(platform_name).present(MASK)
    wait_until(lambda: read_screen_colour() == RED, timeout_s=10)
    backend = open_input()
    backend.move_pointer(*POSITION)
    backend.click_button(MouseButton.LEFT, 1)
    backend.tap_key("a")
    wait_until(lambda: desktop.text, timeout_s=10)
    assert desktop.button_events == [("left", True, POSITION), ("left", False, POSITION)]


def test_macos_window_is_above_menus_in_every_space_and_never_raised(
    macos, widget, open_window, monkeypatch
):
    macos.import_module(monkeypatch, "gazedemo.platform.overlay.macos")
    window = open_window("cocoa")
    window.present(MASK)
    macos.window_level = 8  # Qt has applied the flags again
    window.present(MASK)
    assert widget.raise_count == 0
    assert macos.window_level > 101  # kCGPopUpMenuWindowLevel
    assert macos.collection_behaviour & 0b11 == macos.NSWindowCollectionBehaviorCanJoinAllSpaces
    assert Qt.WindowType.WindowTransparentForInput in widget.windowFlags()


def test_wayland_without_xwayland_shows_map_and_full_screen_magnifier(
    x11, widget, open_window, monkeypatch
):
    with monkeypatch.context() as context:
        context.delenv("DISPLAY")
        window = open_window("wayland")
    assert isinstance(window, FeedbackWindow)

    window.present(MASK)
    image = window.map_view.pixmap().toImage()
    scale = image.width() / widget.width()
    assert image.pixelColor(round(700 * scale), round(450 * scale)).name() == RED
    assert not window.full_view.isVisible()

    window.present(QRegion(widget.rect()))
    assert window.full_view.isFullScreen()
    window.present(QRegion())
    assert not window.full_view.isVisible()
