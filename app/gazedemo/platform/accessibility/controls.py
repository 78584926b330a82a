"""What the accessibility backends share: the timeout, and the conversion of their results."""

from collections.abc import Iterable, Sequence
from statistics import median_low

from PySide6.QtCore import QRect

from gazecore import Target

type NamedRect = tuple[str, QRect]

QUERY_TIMEOUT_S = 3.0
_MAX_NAME_LENGTH = 80
_MAX_LINE_HEIGHT_RATIO = 1.6
_MIN_SIDE = 4  # pages hide links for screen readers in a box of one pixel


def create_controls(
    named_rects: Iterable[NamedRect], screen_rect: QRect, px_per_unit: float
) -> list[Target]:
    """Clip the bounds to `screen_rect`, and convert them from desktop units to its pixels."""
    controls = {}
    for name, desktop_rect in named_rects:
        rect = desktop_rect & screen_rect
        if min(rect.width(), rect.height()) >= _MIN_SIDE:
            offset = rect.topLeft() - screen_rect.topLeft()
            bounds = (offset.x(), offset.y(), rect.width(), rect.height())
            left, top, width, height = (px_per_unit * value for value in bounds)
            one_line_name = " ".join(name.split())[:_MAX_NAME_LENGTH]
            controls[bounds] = Target(one_line_name, left, top, width, height)
    return list(controls.values())


def select_single_lines(links: Sequence[NamedRect]) -> list[NamedRect]:
    """Drop the links that may be wrapped, because the centre of their bounds can be other text."""
    if not links:
        return []
    max_height = _MAX_LINE_HEIGHT_RATIO * median_low(rect.height() for _, rect in links)
    return [(name, rect) for name, rect in links if rect.height() <= max_height]
