from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QRegion

from gazecore import DwellState, DwellStatus, Target
from gazecore.geometry import Rect
from gazecore.interaction import SelectionState
from gazecore.interaction.desktop import Candidate, CandidateKind, Choice, OverlayState
from gazecore.interaction.desktop.layout import create_toolbar
from gazedemo import text
from gazedemo.gui.overlays import desktop
from helpers.samples import create_point

IDLE_STATE = OverlayState(
    SelectionState(DwellState(DwellStatus.NO_TARGET)),
    create_toolbar(Rect(0, 0, 1366, 768)),
    point=create_point(500, 400, 40),
)
CONTROL = Target("<b>Save</b>", 600, 400, 24, 24)
CONTROL_CANDIDATE = Candidate(CandidateKind.CONTROL, 0.5, CONTROL)
UNLISTED_CANDIDATE = Candidate(CandidateKind.UNLISTED, 0.1)
CARD = Target("↖", 0, 0, 240, 130)


class RecordingWindow:
    def __init__(self):
        self.calls = []

    def present(self, mask, dirty_region=None):
        self.calls.append((mask, dirty_region))

    def close(self):
        pass


@pytest.fixture
def window(monkeypatch):
    window = RecordingWindow()
    monkeypatch.setattr(desktop, "create_overlay_window", lambda *_: window)
    monkeypatch.setattr(desktop, "_REFRESH_INTERVAL_S", 3600)
    return window


@pytest.fixture
def overlay(qtbot, window):
    overlay = desktop.DesktopOverlay(QGuiApplication.primaryScreen(), capture_screen=None)
    qtbot.addWidget(overlay)
    overlay.show_state(IDLE_STATE, "")
    window.calls.clear()
    return overlay


def test_jitter_repaints_nothing(overlay, window):
    overlay.show_state(replace(IDLE_STATE, point=create_point(505, 396, 41)), "")
    assert window.calls == []


def test_saccade_repaints_both_circles_and_not_toolbar(overlay, window):
    overlay.show_state(replace(IDLE_STATE, point=create_point(800, 400, 40)), "")
    ((mask, dirty_region),) = window.calls
    old_circle, new_circle, toolbar = QPoint(598, 400), QPoint(898, 400), QPoint(1300, 50)
    points = (old_circle, new_circle, toolbar)
    assert [dirty_region.contains(point) for point in points] == [True, True, False]
    assert [mask.contains(point) for point in points] == [False, True, True]


def test_cleared_overlay_shows_unchanged_state_again(overlay, window):
    overlay.clear_state()
    overlay.show_state(IDLE_STATE, "")
    assert window.calls[0][0] == QRegion()
    assert not window.calls[1][0].isEmpty()


def test_choice_outlines_control_in_colour_of_its_card_without_covering_it(overlay, window):
    overlay.show_state(replace(IDLE_STATE, choices=[Choice(CARD, (CONTROL_CANDIDATE,))]), "")
    ((mask, _),) = window.calls
    image = overlay.grab().toImage()
    outline, card = QPoint(599, 412), QPoint(20, 110)
    assert mask.contains(outline)
    assert not mask.contains(QPoint(612, 412))
    assert image.pixelColor(outline) == image.pixelColor(card) != image.pixelColor(300, 700)


@pytest.mark.parametrize(
    ("candidates", "expected"),
    [
        ((CONTROL_CANDIDATE,), ("<b>Save</b>", "")),
        ((UNLISTED_CANDIDATE, CONTROL_CANDIDATE), ("Elsewhere", "<b>Save</b>")),
        ((*[CONTROL_CANDIDATE] * 3, UNLISTED_CANDIDATE), ("<b>Save</b>", "2 more, or Elsewhere")),
    ],
)
def test_card_names_its_candidates(candidates, expected):
    assert text.format_choice_captions(Choice(CARD, candidates)) == expected
