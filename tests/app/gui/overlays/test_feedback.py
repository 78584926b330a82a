import pytest
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from gazecore import DwellState, DwellStatus, Target
from gazecore.interaction import SelectionState
from gazedemo.gui.overlays.feedback import DESKTOP_STYLE, WINDOW_STYLE, FeedbackPainter
from helpers.samples import create_point

BOUNDS = QRect(0, 0, 800, 600)
TARGET = Target("corner", 700, 540, 100, 60)
SELECTIONS = {
    "advancing": SelectionState(DwellState(DwellStatus.OPEN, TARGET, 0.5)),
    "rejected": SelectionState(DwellState(DwellStatus.LOW_CONFIDENCE, TARGET, 0.5)),
    "zooming": SelectionState(DwellState(DwellStatus.NO_TARGET), zoom_progress=0.5),
}


def render_feedback(feedback, clip_region=None):
    image = QImage(BOUNDS.size(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if clip_region is not None:
            painter.setClipRegion(clip_region)
        feedback.paint_gaze(painter)
    return image


@pytest.mark.parametrize("name", SELECTIONS)
def test_repaint_region_covers_feedback(qapp, name):
    point = create_point(300, 280, 90)
    feedback = FeedbackPainter(
        WINDOW_STYLE, QRectF(BOUNDS), SELECTIONS[name], point, hold_reason="Held"
    )
    image = render_feedback(feedback)
    assert not image.allGray()
    assert render_feedback(feedback, feedback.compute_repaint_region()) == image


def test_outline_mask_is_scaled_and_excludes_interior(qapp):
    point = create_point(600, 560, 80)
    feedback = FeedbackPainter(DESKTOP_STYLE, QRectF(BOUNDS), SELECTIONS["advancing"], point, 0.5)
    mask = feedback.compute_outline_mask()
    assert mask.contains(QRect(300 - round(point.radius_px() / 2), 280, 1, 1))
    assert not mask.contains(QRect(300, 280, 1, 1))
