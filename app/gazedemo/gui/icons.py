"""Line icons on a grid of 24 by 24 units, in any colour."""

from enum import Enum
from functools import cache

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer

_DOCUMENT = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{path}" fill="none" '
    'stroke="{colour}" stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"/></svg>'
)


def _format_circle(x: float, y: float, radius: float) -> str:
    arc = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius} {y}{arc} {2 * radius} 0{arc} {-2 * radius} 0"


_RING = _format_circle(12, 12, 9)


class Icon(Enum):
    """The value is SVG path data."""

    BACK = "M20 12H4M10 6l-6 6 6 6"
    BIN = "M4 7h16M9 7V4h6v3M6 7l1 14h10l1-14M10 11v6M14 11v6"
    CAMERA = _format_circle(12, 10, 7) + _format_circle(12, 10, 2.5) + "M12 17v4M7 21h10"
    CHART = "M4 4v16h16M7 15l4-5 3 3 5-7"
    CHECK = "M4 13l5 5L20 7"
    CLOCK = _RING + "M12 7v5l3 3"
    CLOSED_EYE = "M3 9q9 10 18 0M12 14v4M7 13l-2 3M17 13l2 3"
    CROSS = "M6 6l12 12M18 6L6 18"
    CROSSHAIR = _format_circle(12, 12, 6.5) + "M12 2v6M12 16v6M2 12h6M16 12h6"
    DESKTOP = "M3 4h18v12H3zM12 16v4M8 20h8"
    DISTANCE = "M3 6v12M21 6v12M6 12h12M9 9l-3 3 3 3M15 9l3 3-3 3"
    EYE = "M2 12q10-13 20 0q-10 13-20 0z" + _format_circle(12, 12, 3)
    FOCUS = "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5" + _format_circle(12, 12, 3.5)
    GAUGE = "M4.5 18a9 9 0 1 1 15 0zM12 14l4-5"
    GRID = "".join(_format_circle(x, y, 1) for x in (5, 12, 19) for y in (5, 12, 19))
    HEAD_MOVEMENT = _format_circle(12, 12, 4.5) + "M4.5 9L2 12l2.5 3M19.5 9l2.5 3-2.5 3"
    HOURGLASS = "M6 3h12M6 21h12M7 3v3l10 12v3M17 3v3L7 18v3"
    KEYBOARD = "M2 6h20v12H2zM6 10h.1M10 10h.1M14 10h.1M18 10h.1M7 14.5h10"
    LEARN = "M2 9l10-5 10 5-10 5zM6 11v5q6 5 12 0v-5M22 9v6"
    LIGHT = (
        _format_circle(12, 12, 4)
        + "M12 2v3M12 19v3M2 12h3M19 12h3M5 5l2 2M17 17l2 2M19 5l-2 2M7 17l-2 2"
    )
    MAGNET = "M5 4v8a7 7 0 0 0 14 0V4h-4v8a3 3 0 0 1-6 0V4zM5 8h4M15 8h4"
    NEW_PERSON = _format_circle(10, 8, 4) + "M3 21a7 6 0 0 1 14 0M19 7v6M16 10h6"
    PAUSE = "M8 5v14M16 5v14"
    PERSON = _format_circle(12, 8, 4) + "M5 21a7 6 0 0 1 14 0"
    PLUG = "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4"
    POINTER = "M6 3v16l4.5-4 3 6 2.5-1.2-3-5.8h6z"
    POWER = "M12 3v9M7 6a8 8 0 1 0 10 0"
    RECORD = _RING + _format_circle(12, 12, 3) + _format_circle(12, 12, 1.3)
    REPEAT = "M20 12a8 8 0 1 1-2.5-5.8L20 9M20 4v5h-5"
    SLIDERS = "M4 6h16M4 12h16M4 18h16M9 3.5v5M16 9.5v5M7 15.5v5"
    SOUND = "M3 9v6h4l5 4V5L7 9zM15.5 9a4 4 0 0 1 0 6M18.5 6a8.5 8.5 0 0 1 0 12"
    SWITCH = "M3 20h18v-5H3zM7 15v-2a5 4 0 0 1 10 0v2M12 2v3M6 4l1.5 2M18 4l-1.5 2"
    TARGET = _RING + _format_circle(12, 12, 5) + _format_circle(12, 12, 1)
    THEME = _RING + "M12 3v18M12 8h7.5M12 12h9M12 16h7.5"
    WARNING = "M12 3l10 18H2zM12 10v5M12 18h.1"


def draw_icon(painter: QPainter, icon: Icon, centre: QPointF, size_px: float, colour: str) -> None:
    """Draw `icon` in a square of `size_px` around `centre`."""
    rect = QRectF(0, 0, size_px, size_px)
    rect.moveCenter(centre)
    _create_renderer(icon, colour).render(painter, rect)


@cache
def _create_renderer(icon: Icon, colour: str) -> QSvgRenderer:
    return QSvgRenderer(_DOCUMENT.format(path=icon.value, colour=colour).encode())
