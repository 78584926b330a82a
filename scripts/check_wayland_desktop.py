"""Checks the desktop pointer through GNOME's real portals. scripts/try_wayland runs it.

Usage: check_wayland_desktop.py SCREENSHOT_DIRECTORY
"""

import json
import math
import subprocess
import sys
import threading
import time
from pathlib import Path

from jeepney import DBusAddress, MatchRule, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg
from PySide6.QtGui import QImage, QPainter, QRegion
from PySide6.QtWidgets import QApplication, QWidget

from gazecore import GazeError, Tracker, calibrate
from gazecore.interaction.desktop import DesktopAction, MouseButton
from gazedemo.demo import SimulatedUser
from gazedemo.gui.application import create_application
from gazedemo.platform.display import Display
from gazedemo.platform.input import xkb
from gazedemo.platform.overlay import create_overlay_window
from gazedemo.platform.system_input import SystemInput, check_input_support

sys.path += [str(Path(__file__).parents[1] / name) for name in ("tests", "benchmarks")]
from e2e.desktop_session import DesktopDriver
from helpers.samples import CALIBRATION_POINTS, SCREEN, to_pixels

# The controls of GNOME 48's dialogs, on a monitor of 1920×1080.
INTERACTION_SWITCH_PX = (1215, 463)
SHARE_BUTTON_PX = (1241, 328)
ADD_BUTTON_PX = (1160, 449)
DIALOG_PROBE_PX = (740, 500)  # inside both dialogs, and away from their text
POSITION_PX = (700, 400)
TEXT = "gazeM19@' é<€ñ"
LAYOUTS = (["us"], ["fr"], ["de"], ["ru", "us"])

RECEIVER_SOURCE = """
import json
from PySide6.QtWidgets import QApplication, QLineEdit

class Receiver(QLineEdit):
    def mousePressEvent(self, event):
        report("press", [event.button().name, *event.position().toPoint().toTuple()])

    def mouseReleaseEvent(self, event):
        report("release", [event.button().name, *event.position().toPoint().toTuple()])

    def contextMenuEvent(self, event):
        pass

    def wheelEvent(self, event):
        report("wheel", event.angleDelta().y())

    def focusInEvent(self, event):
        super().focusInEvent(event)
        report("focus", True)

    def focusOutEvent(self, event):
        super().focusOutEvent(event)
        report("focus", False)

def report(kind, value):
    print(json.dumps([kind, value]), flush=True)

application = QApplication(["receiver", "-platform", "wayland"])
receiver = Receiver(styleSheet="background: #008000; color: white; font-size: 40px")
receiver.textEdited.connect(lambda text: report("text", text))
receiver.returnPressed.connect(receiver.clear)
receiver.showFullScreen()
application.exec()
"""


class Operator:
    """Stands in for the person at the desk, through Mutter's own interfaces and not the portal."""

    def __init__(self, screenshot_directory):
        self._screenshot_directory = screenshot_directory
        self._connection = open_dbus_connection()
        (self._session,) = self._call(
            "RemoteDesktop", "/org/gnome/Mutter/RemoteDesktop", "CreateSession"
        )
        address = DBusAddress(
            self._session,
            "org.gnome.Mutter.RemoteDesktop",
            "org.gnome.Mutter.RemoteDesktop.Session",
        )
        (session_id,) = self._send(Properties(address).get("SessionId"))
        options = {"remote-desktop-session-id": session_id}
        (cast,) = self._call(
            "ScreenCast", "/org/gnome/Mutter/ScreenCast", "CreateSession", "a{sv}", options
        )
        (self._stream,) = self._call("ScreenCast.Session", cast, "RecordMonitor", "sa{sv}", "", {})
        rule = MatchRule(type="signal", member="PipeWireStreamAdded", path=self._stream)
        self._send(message_bus.AddMatch(rule))
        with self._connection.filter(rule) as queue:
            self._call("RemoteDesktop.Session", self._session, "Start")
            (self._node_id,) = self._connection.recv_until_filtered(queue, timeout=30).body

    def press_keys(self, *keys):
        for is_pressed in (True, False):
            for key in keys if is_pressed else reversed(keys):
                self._notify("KeyboardKeysym", "ub", xkb.get_keysym(key), is_pressed)
        time.sleep(0.3)

    def click_pixel(self, x, y):
        self._notify("PointerMotionAbsolute", "sdd", self._stream, x, y)
        time.sleep(0.3)
        for is_pressed in (True, False):
            self._notify("PointerButton", "ib", 0x110, is_pressed)
        time.sleep(0.3)

    def set_scale(self, scale):
        path = "/org/gnome/Mutter/DisplayConfig"
        serial, monitors, *_ = self._call("DisplayConfig", path, "GetCurrentState")
        (((connector, *_), ((mode_id, *_), *_), _),) = monitors
        layout = [(0, 0, scale, 0, True, [(connector, mode_id, {})])]
        signature = "uua(iiduba(ssa{sv}))a{sv}"
        self._call("DisplayConfig", path, "ApplyMonitorsConfig", signature, serial, 1, layout, {})

    def wait_for_dialog(self, name):
        def is_dialog_shown():
            return self.take_screenshot(name).pixelColor(*DIALOG_PROBE_PX).lightness() > 200

        assert wait_until(is_dialog_shown, timeout_s=90), f"the {name} dialog did not appear"
        time.sleep(1)

    def take_screenshot(self, name):
        path = self._screenshot_directory / f"{name}.png"
        pipeline = (
            f"pipewiresrc path={self._node_id} num-buffers=1 ! videoconvert ! pngenc ! fdsink"
        )
        command = ["gst-launch-1.0", "--quiet", *pipeline.split()]
        path.write_bytes(subprocess.check_output(command, timeout=60))
        return QImage(path)

    def _notify(self, name, signature, *arguments):
        self._call("RemoteDesktop.Session", self._session, f"Notify{name}", signature, *arguments)

    def _call(self, interface, path, method, signature=None, *arguments):
        bus_name = "org.gnome.Mutter." + interface.partition(".")[0]
        address = DBusAddress(path, bus_name, f"org.gnome.Mutter.{interface}")
        return self._send(new_method_call(address, method, signature, arguments))

    def _send(self, message):
        return unwrap_msg(self._connection.send_and_get_reply(message, timeout=30))


class Receiver:
    """Another program: a green full-screen text field, which reports its input."""

    def __init__(self):
        self.events = []
        self.process = subprocess.Popen(
            [sys.executable, "-c", RECEIVER_SOURCE], stdout=subprocess.PIPE
        )
        threading.Thread(target=self._read_events, daemon=True).start()

    def list_values(self, kind):
        return [value for event_kind, value in self.events if event_kind == kind]

    def _read_events(self):
        for line in self.process.stdout:
            self.events.append(json.loads(line))


class RedWidget(QWidget):
    def paintEvent(self, event):
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), "#ff0000")


class WaylandDesktopDriver(DesktopDriver):
    """Steps frames faster than real time, so it waits for each screenshot."""

    def step_frame(self):
        super().step_frame()
        if self.overlay_state and self.overlay_state.magnified_rect:
            time.sleep(0.1)
            wait_until(lambda: all(thread.name != "portal" for thread in threading.enumerate()))


def wait_until(condition, timeout_s=30):
    """Process Qt's events until `condition()` is true, and return whether it became true."""
    deadline_s = time.monotonic() + timeout_s
    while not condition() and time.monotonic() < deadline_s:
        QApplication.processEvents()
        time.sleep(0.02)
    return bool(condition())


failed_names = []


def check_value(name, actual, expected):
    if actual != expected:
        failed_names.append(name)
    print(f"{'ok' if actual == expected else 'FAILED':8}{name}: {actual}", flush=True)


def check_consent(operator):
    operator.click_pixel(5, 500)  # the first event only creates the virtual pointer
    operator.press_keys("esc")  # GNOME starts in its overview
    backend = SystemInput(print)
    operator.wait_for_dialog("consent")
    check_value("no position during the dialog", backend.get_position(), None)
    operator.click_pixel(*SHARE_BUTTON_PX)
    try:
        wait_until(backend.get_position)
        message = ""
    except GazeError as error:
        message = str(error)
    check_value("a grant without interaction names the fix", "allow remote" in message, True)
    backend.close()

    backend = SystemInput(print)
    backend.add_hotkey("f8", [], "Click", print)
    time.sleep(2)
    operator.wait_for_dialog("consent")
    operator.click_pixel(*INTERACTION_SWITCH_PX)
    time.sleep(1)
    operator.click_pixel(*SHARE_BUTTON_PX)
    check_value("the session starts", wait_until(backend.get_position), True)
    time.sleep(2)
    operator.wait_for_dialog("hotkey")
    operator.click_pixel(*ADD_BUTTON_PX)
    time.sleep(3)
    backend.close()


def check_input(operator, receiver):
    hotkey_names = []
    warnings = []
    backend = SystemInput(lambda: hotkey_names.append("pause"), None, warnings.append)
    backend.add_hotkey("f8", [], "Click", lambda: hotkey_names.append("switch"))
    check_value("the grant is remembered", wait_until(backend.get_position), True)
    time.sleep(5)
    operator.press_keys("ctrl", "alt", "p")
    operator.press_keys("f8")
    wait_until(lambda: len(hotkey_names) == 2, timeout_s=10)
    check_value("hotkeys", hotkey_names, ["pause", "switch"])

    backend.move_pointer(*POSITION_PX)
    backend.click_button(MouseButton.RIGHT, 1)
    backend.press_button()
    backend.move_pointer(1500, 850)
    backend.release_button()
    backend.scroll_wheel(1)
    wait_until(lambda: receiver.list_values("wheel"), timeout_s=10)
    expected = [["RightButton", *POSITION_PX], ["LeftButton", 1500, 850]]
    check_value("click and drag", receiver.list_values("release"), expected)
    check_value("scroll", receiver.list_values("wheel"), [120])

    start_s = time.monotonic()
    image = backend.capture_screen(QApplication.primaryScreen()).result()
    name = f"screenshot in {time.monotonic() - start_s:.1f} s"
    check_value(name, image.pixelColor(9, 100).name(), "#008000")

    for layouts in LAYOUTS:
        sources = str([("xkb", layout) for layout in layouts])
        command = ["gsettings", "set", "org.gnome.desktop.input-sources", "sources", sources]
        subprocess.run(command, check=True)
        time.sleep(3)
        receiver.events.clear()
        for character in TEXT:
            backend.tap_key(character)
        wait_until(lambda: TEXT in receiver.list_values("text"), timeout_s=10)
        check_value(f"text under {layouts}", receiver.list_values("text")[-1:], [TEXT])
        backend.tap_key("enter")
    check_value("warnings", warnings, [])
    backend.close()


def check_application(operator, receiver):
    """Click by the simulated user's gaze, through the real window, overlay and magnifier."""
    tracker = Tracker()
    user = SimulatedUser()
    observations = [tracker.observe(user.render_frame(point)) for point in CALIBRATION_POINTS]
    driver = WaylandDesktopDriver(
        tracker, calibrate(observations, to_pixels(CALIBRATION_POINTS), SCREEN)
    )
    time.sleep(3)
    driver.run_for(1)
    receiver.events.clear()
    colour = operator.take_screenshot("toolbar").pixelColor(1800, 100).name()
    check_value("the toolbar covers a full-screen window", colour != "#008000", True)
    driver.select_button(DesktopAction.LEFT_CLICK)
    driver.fixate_pixel(POSITION_PX)
    driver.run_until(lambda: driver.overlay_state.magnified_rect, timeout_s=5)

    def is_magnifier_shown():
        driver.step_frame()
        image = operator.take_screenshot("magnifier")
        has_message = image.pixelColor(960, 3).name() != "#008000"
        return has_message and image.pixelColor(1800, 100).name() == "#008000"

    check_value("the magnifier shows the other program", wait_until(is_magnifier_shown), True)
    # A magnified position near the first fixation needs a gaze shift before its dwell starts.
    driver.fixate_pixel(driver.overlay_state.magnified_rect.centre)
    driver.run_for(0.5)
    driver.select_position(POSITION_PX)
    wait_until(lambda: receiver.list_values("release"), timeout_s=10)
    errors_px = [round(math.dist(xy, POSITION_PX)) for _, *xy in receiver.list_values("release")]
    check_value(f"a gaze click is {errors_px} px off", [error <= 12 for error in errors_px], [True])
    check_value("changes of the focus", receiver.list_values("focus"), [])
    check_window_returns(driver)
    driver.close()


def check_window_returns(driver):
    window = driver.window
    desktop = driver.controllers.desktop
    desktop.stop_control()
    wait_until(window.isActiveWindow)
    actions = {
        "Exit": desktop.stop_control,
        "recentring": driver.controllers.calibration.start_recentring,
    }
    for name, run_action in actions.items():
        desktop.start_control()
        was_minimised = wait_until(lambda: not window.isActiveWindow())
        run_action()
        has_returned = was_minimised and wait_until(window.isActiveWindow)
        check_value(f"{name} restores the minimised window", has_returned, True)


def check_scaling(operator, receiver):
    """Check the positions of the overlay and the pointer at a scale of 150%."""
    screen = QApplication.primaryScreen()
    operator.set_scale(1.5)
    wait_until(lambda: screen.geometry().width() == 1280)
    backend = SystemInput(print)
    check_value("the grant outlasts a change of scale", wait_until(backend.get_position), True)
    widget = RedWidget()
    widget.setGeometry(screen.geometry())
    window = create_overlay_window(widget, screen)
    window.present(QRegion(630, 350, 20, 20))
    time.sleep(3)
    image = backend.capture_screen(screen).result()
    image.save(str(Path(sys.argv[1]) / "scaled.png"))
    colours = [image.pixelColor(x, 540).name() for x in (940, 950, 970, 980)]
    check_value("overlay at 150%", colours, ["#008000", "#ff0000", "#ff0000", "#008000"])
    receiver.events.clear()
    width_px, height_px = Display(screen).size_px
    for fraction in (0.5, 0.9):
        backend.move_pointer(fraction * width_px, fraction * height_px)
        backend.click_button(MouseButton.LEFT, 1)
    wait_until(lambda: len(receiver.list_values("release")) == 2, timeout_s=10)
    expected = [["LeftButton", 640, 360], ["LeftButton", 1152, 648]]
    check_value("clicks at 150%", receiver.list_values("release"), expected)
    window.close()
    backend.close()


def main():
    application = create_application()
    print(f"Qt runs on {application.platformName()}; doctor reports: {check_input_support()}")
    operator = Operator(Path(sys.argv[1]))
    check_consent(operator)
    receiver = Receiver()
    try:
        wait_until(lambda: receiver.events)
        check_input(operator, receiver)
        check_application(operator, receiver)
        check_scaling(operator, receiver)
    finally:
        receiver.process.kill()
    return int(bool(failed_names))


if __name__ == "__main__":
    sys.exit(main())
