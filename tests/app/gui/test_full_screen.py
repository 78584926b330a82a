from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from gazedemo.gui.full_screen import FullScreenSwitch
from gazedemo.platform.display import list_displays


class WaylandWindow(QWidget):
    """Minimised, which Wayland reports only as a loss of the focus."""

    hide_count = 0

    def isActiveWindow(self):
        return False

    def hideEvent(self, event):
        self.hide_count += not event.spontaneous()


def test_minimised_wayland_window_gets_new_surface(qtbot, monkeypatch):
    window = WaylandWindow()
    qtbot.addWidget(window)
    window.show()
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: "wayland")
    FullScreenSwitch(window).enter_full_screen(list_displays()[0])
    assert window.hide_count == 1
    assert window.isFullScreen()
