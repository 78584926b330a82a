"""Records the real window with the simulated user: an animation, and a screenshot of each view."""

import argparse
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageQt
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QTextCursor
from PySide6.QtWidgets import QApplication, QPlainTextEdit

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from gazecore import Target, Tracker
from gazecore.interaction.desktop import DesktopAction
from gazedemo.gui.application import create_application
from gazedemo.settings import THEME, Settings, Theme
from gazedemo.state import DemoCondition, GuideStep
from helpers.gaze_typist import GazeTypist
from helpers.window_driver import FPS, WindowDriver, create_typist, wait_until
from helpers.x_server import start_x_server

_ANIMATION_WIDTH_PX = 820
_PALETTE_SIZE = 128
_PALETTE_FRAME_COUNT = 8
_MAX_NOISE_LEVEL = 4  # less than the difference between any two colours of a theme
_PRACTICE_TARGET_INDEX = 3


class ScreenRecorder(WindowDriver):
    """Adds every `capture_interval`-th frame to an animation, or no frame if that is None."""

    def __init__(self, tracker: Tracker, output_directory: Path) -> None:
        super().__init__(tracker, is_guided=True)
        self.output_directory = output_directory
        self.capture_interval: int | None = 1
        self._images: list[Image.Image] = []

    def step_frame(self) -> None:
        super().step_frame()
        if self.capture_interval and self.frame_count % self.capture_interval == 0:
            image = ImageQt.fromqimage(self.window.grab().toImage()).convert("RGB")
            size_px = (_ANIMATION_WIDTH_PX, image.height * _ANIMATION_WIDTH_PX // image.width)
            image = image.resize(size_px, Image.Resampling.LANCZOS)
            self._images.append(_suppress_noise(image, self._images[-1]) if self._images else image)

    def save_screenshot(self, name: str) -> None:
        """Write the window to `name`.png."""
        QApplication.processEvents()  # applies a pending layout
        self.window.grab().save(str(self.output_directory / f"{name}.png"))

    def save_animation(self) -> None:
        """Write demo.gif, with one palette for all frames."""
        width_px, height_px = self._images[0].size
        montage = Image.new("RGB", (width_px, _PALETTE_FRAME_COUNT * height_px))
        for row, image in enumerate(self._images[:: len(self._images) // _PALETTE_FRAME_COUNT]):
            montage.paste(image, (0, row * height_px))
        palette = montage.quantize(_PALETTE_SIZE, Image.Quantize.FASTOCTREE)
        first, *others = (
            image.quantize(palette=palette, dither=Image.Dither.NONE) for image in self._images
        )
        path = self.output_directory / "demo.gif"
        first.save(path, append_images=others, duration=1000 // FPS, loop=0)


def record_guided_start(recorder: ScreenRecorder) -> None:
    """Follow the guided start, with nine calibration targets. Its waits are sped up."""
    recorder.press_key(Qt.Key.Key_F11)
    recorder.form.method_box.setCurrentText("9 points")
    recorder.capture_interval = 5
    recorder.run_until(lambda: recorder.state.guide_step is GuideStep.POSITION)
    recorder.run_for(2)
    recorder.save_screenshot("guide")
    recorder.run_until(lambda: recorder.collector)
    recorder.capture_interval = 8
    recorder.run_for(0.5)
    recorder.save_screenshot("calibration")
    recorder.run_stimuli()
    recorder.capture_interval = 1
    keep_button = recorder.window.validation_view.keep_button
    recorder.fixate_widget(keep_button)
    recorder.run_for(1.2)
    recorder.run_until(lambda: recorder.state.sample.is_confident)  # not during a blink
    recorder.save_screenshot("validation")
    recorder.run_until(lambda: not keep_button.isVisible())
    recorder.controllers.learning.set_enabled(False)  # closes the question below the pages
    recorder.dwell_on(recorder.window.guide_view.click_button)


def record_clicking(recorder: ScreenRecorder) -> None:
    """Click two practice targets. Glare holds the second click."""
    page = recorder.home.click_page
    page.highlight_target(0)  # the default is random
    recorder.dwell_on(page.grid.buttons[page.highlighted_index])
    page.highlight_target(_PRACTICE_TARGET_INDEX)
    recorder.fixate_widget(page.grid.buttons[_PRACTICE_TARGET_INDEX], (0.6, 0.6))
    recorder.run_for(0.8)
    recorder.save_screenshot("click")
    glare_box = recorder.panel.condition_boxes[DemoCondition.GLARE]
    glare_box.click()
    recorder.run_for(0.5)
    recorder.save_screenshot("held")
    recorder.run_for(1.5)
    glare_box.click()
    recorder.dwell_on(page.grid.buttons[_PRACTICE_TARGET_INDEX])


def record_typing(recorder: ScreenRecorder) -> None:
    """Open the keyboard's tab, and write three words by glances."""
    page = recorder.home.keyboard_page
    recorder.dwell_on(recorder.home.tabs.buttons[page])
    typist = create_typist(recorder)
    typist.write_words("Hello", "my")
    typist.glance_at_letters("friend")
    typist.fixate_position(typist.find_key("friend").rect.centre, 0.6)
    recorder.save_screenshot("type")
    recorder.run_until(lambda: page.text_edit.toPlainText().endswith("friend"))
    typist.fixate_text(0.8)


def record_visualisations(recorder: ScreenRecorder) -> None:
    """Show the foveation, plots and pointing pages. The animation ends before them."""
    home = recorder.home
    recorder.capture_interval = None
    for name, page in (
        ("foveation", home.foveation_page),
        ("plots", home.plots_page),
        ("pointing", home.pointing_page),
    ):
        recorder.open_page(page)
        for position in ((0.3, 0.4), (0.5, 0.45), (0.4, 0.55)):
            recorder.fixate_widget(recorder.window, position)
            recorder.run_for(0.7)
        recorder.save_screenshot(name)


def record_settings(recorder: ScreenRecorder) -> None:
    """Show the Set up page with its advanced section, and the desktop settings."""
    recorder.open_page(recorder.home.setup_page)
    recorder.click_button(recorder.form.advanced_button)
    recorder.run_for(0.2)
    recorder.save_screenshot("setup")
    page = recorder.open_page(recorder.home.settings_page)
    recorder.click_button(page.section_buttons["Desktop"])
    recorder.fixate_widget(page.option_buttons["Snap to controls"])
    recorder.run_until(lambda: recorder.window.gaze_layer.selection.dwell.progress > 0.5)
    recorder.save_screenshot("settings")
    recorder.fixate_empty_area()


def record_study(recorder: ScreenRecorder) -> None:
    """Make a recording, and review its labels."""
    page = recorder.open_page(recorder.home.record_page)
    page.participant_edit.setText("P01")
    recorder.click_button(page.start_button)
    recorder.save_screenshot("consent")
    recorder.click_button(page.consent_view.agree_box)
    recorder.click_button(page.consent_view.begin_button)
    recorder.run_until(lambda: recorder.collector.current_stimulus.arrow_direction)
    recorder.save_screenshot("recording")
    recorder.run_stimuli()
    recorder.save_screenshot("record")
    recorder.click_button(page.recording_list.review_button)
    wait_until(page.review_view.progress_bar.isHidden)
    recorder.save_screenshot("review")


def record_desktop(recorder: ScreenRecorder) -> None:
    """Control the desktop, and open the on-screen keyboard over another program."""
    page = recorder.open_page(recorder.home.connect_page)
    recorder.run_for(0.2)
    recorder.save_screenshot("connect")
    recorder.click_button(page.desktop_button)
    recorder.window.hide()  # there is no window manager to minimise it
    screen = recorder.controllers.displays.display.screen
    editor = QPlainTextEdit("Another program, with the keyboard's focus.\n")
    editor.setStyleSheet("background: white; color: black; font-size: 28px; padding: 40px")
    editor.setGeometry(screen.geometry())
    editor.show()
    editor.activateWindow()
    editor.moveCursor(QTextCursor.MoveOperation.End)
    desktop = recorder.controllers.desktop

    def fixate_keys_button() -> bool:
        """Return True once the button has been clicked."""
        selection = desktop.overlay_state.selection
        if (
            selection.clicked_target
            and selection.clicked_target.name == DesktopAction.TOGGLE_KEYBOARD
        ):
            return True
        targets = selection.zoomed_targets or desktop.overlay_state.buttons
        _fixate_target(
            next(target for target in targets if target.name == DesktopAction.TOGGLE_KEYBOARD)
        )
        return False

    recorder.step_frame()
    recorder.run_until(fixate_keys_button)
    recorder.run_for(0.3)

    def step_frame(position_px: tuple[float, float]) -> None:
        QCursor.setPos(*map(round, position_px))
        recorder.step_frame()

    typist = GazeTypist(step_frame, lambda: desktop.overlay_state.keyboard, FPS)
    typist.write_words("Hello")
    typist.glance_at_letters("there")
    typist.fixate_position(typist.find_key("there").rect.centre, 0.6)
    screen.grabWindow(0).save(str(recorder.output_directory / "desktop.png"))


def _suppress_noise(image: Image.Image, previous_image: Image.Image) -> Image.Image:
    """Keep the pixels that only sensor noise has changed, because a GIF stores every change."""
    difference = np.asarray(ImageChops.difference(image, previous_image)).max(axis=2)
    return Image.composite(image, previous_image, Image.fromarray(difference > _MAX_NOISE_LEVEL))


def _fixate_target(target: Target) -> None:
    QCursor.setPos(*map(round, target.centre))


def main() -> None:
    """Write the screenshots and the animation to the directory on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--size", type=int, nargs=2, default=(1366, 768))
    parser.add_argument("--theme", type=Theme, choices=Theme, default=Theme.DARK)
    arguments = parser.parse_args()
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as user_directory, Tracker() as tracker:
        os.environ.update(
            DISPLAY=start_x_server(*arguments.size),
            QT_QPA_PLATFORM="xcb",
            GAZEDEMO_HOME=user_directory,
        )
        Settings().set(THEME, arguments.theme)
        create_application()
        with closing(ScreenRecorder(tracker, arguments.output_directory)) as recorder:
            record_guided_start(recorder)
            record_clicking(recorder)
            record_typing(recorder)
            recorder.save_animation()
            record_visualisations(recorder)
            record_settings(recorder)
            record_study(recorder)
            record_desktop(recorder)


if __name__ == "__main__":
    main()
