"""Drives a `DesktopControl` with synthetic gaze points, and records the input that it injects."""

from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import NamedTuple

from gazecore import DwellConfig
from gazecore.geometry import CLOSED_SIGMA, Rect
from gazecore.interaction.desktop import (
    CandidateKind,
    ControlCache,
    DesktopControl,
    Pointer,
    PointingConfig,
)
from helpers.gaze_traces import FPS
from helpers.samples import create_point

SCREEN = Rect(0, 0, 1920, 1080)
EMPTY_CORNER = (5, 5)


class Event(NamedTuple):
    kind: str
    value: object
    position: tuple[float, float]


class RecordingBackend:
    """An `InputBackend` that records its events."""

    def __init__(self):
        self.position = (0, 0)
        self.is_pressed = False
        self.events = []

    def get_position(self):
        return self.position

    def move_pointer(self, x, y):
        self.position = (x, y)

    def click_button(self, button, click_count):
        self.events.append(Event("click", (button, click_count), self.position))

    def press_button(self):
        self.is_pressed = True
        self.events.append(Event("press", None, self.position))

    def release_button(self):
        if self.is_pressed:
            self.events.append(Event("release", None, self.position))
        self.is_pressed = False

    def scroll_wheel(self, step_count):
        self.events.append(Event("scroll", step_count, self.position))

    def tap_key(self, key, modifiers=()):
        self.events.append(Event("key", key, self.position))


class ManualExecutor(Executor):
    """Runs each call at once, or with `is_paused`, not before `run_calls`."""

    def __init__(self):
        self.is_paused = False
        self._calls = []

    def submit(self, function):
        future = Future()
        self._calls.append((function, future))
        if not self.is_paused:
            self.run_calls()
        return future

    def run_calls(self):
        while self._calls:
            function, future = self._calls.pop(0)
            future.set_result(function())


class StaticTree:
    """An `AccessibilityBackend` that lists `controls`, and counts its queries."""

    def __init__(self, controls=()):
        self.controls = controls
        self.query_count = 0

    def list_controls(self):
        self.query_count += 1
        return self.controls

    def close(self):
        pass


class ControlDriver:
    """Gives a `DesktopControl` points with a constant `sigma_px` and `bias_px`."""

    def __init__(self, origin=(0, 0), controls=(), **pointing):
        self.backend = RecordingBackend()
        self.events = self.backend.events
        self.config = DwellConfig()
        pointer = Pointer(self.backend, origin)
        self.tree = StaticTree(controls)
        self.executor = ManualExecutor()
        cache = ControlCache(self.tree, self.executor)
        self.control = DesktopControl(pointer, SCREEN, 24, self.config, True, cache)
        self.control.apply_pointing(PointingConfig(**pointing))
        self.labels_px = []
        self.eyes_closed = False
        self.head_step_mm = (0, 0)
        self.sigma_px = 40
        self.bias_px = (0, 0)
        self.is_confident = True
        self.t_s = 0.0
        self.step_frame(None)

    def step_frame(self, position_px):
        self.t_s += 1 / FPS
        self.gaze_px = position_px
        point = None
        if position_px:
            x, y = position_px
            point = create_point(x + self.bias_px[0], y + self.bias_px[1], self.sigma_px)
            if self.eyes_closed:
                point = replace(point, sigma=CLOSED_SIGMA * point.distance_px)
        self.state = self.control.update(
            point, self.t_s, self.is_confident, self.eyes_closed, self.head_step_mm
        )
        if self.control.label_px:
            self.labels_px.append(self.control.label_px)

    def fixate_position(self, position_px, duration_s, until=lambda: False):
        """Fixate a pixel of the desktop, and follow it into each magnification."""
        x, y = position_px
        for _ in range(round(FPS * duration_s)):
            rect = self.state.magnified_rect or SCREEN
            scale = SCREEN.width / rect.width
            self.step_frame(((x - rect.left) * scale, (y - rect.top) * scale))
            if until():
                return

    def select_button(self, name):
        """Click the button `name` with one dwell."""
        self.fixate_position(EMPTY_CORNER, 0.5)
        button = next(button for button in self.state.buttons if button.name == name)
        self.fixate_position(button.centre, 3, lambda: self.state.selection.clicked_target)
        assert self.state.selection.clicked_target == button

    def select_choice(self, target=None, kind=CandidateKind.CONTROL, confirm=None):
        """Select the cards that lead to a candidate, by dwell or with `confirm()`."""
        assert self.state.choices
        while choices := self.state.choices:
            (card,) = (
                choice.card
                for choice in choices
                for candidate in choice.candidates
                if (candidate.kind, candidate.target) == (kind, target)
            )
            self.fixate_position(SCREEN.centre, 0.4)
            duration_s = 0.3 if confirm else 2
            self.fixate_position(card.centre, duration_s, lambda: self.state.choices != choices)
            if confirm:
                confirm()
            assert self.state.choices != choices

    def press_switch(self):
        self.control.press_switch()
        self.step_frame(self.gaze_px)

    def close_eyes(self, duration_s=0.7):
        """Blink, during which the gaze point is far below the fixation."""
        x, y = self.gaze_px
        self.eyes_closed = True
        for _ in range(round(FPS * duration_s)):
            self.step_frame((x, y + 500))
        self.eyes_closed = False
        for _ in range(5):
            self.step_frame((x, y))
