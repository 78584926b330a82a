"""Reads the controls of the focused window through the accessibility API of macOS."""

import time
from typing import Any

import HIServices
from PySide6.QtCore import QRect, QRectF

from gazecore import Target
from gazecore.interaction.desktop import AccessibilityError
from gazedemo.platform.accessibility.controls import (
    QUERY_TIMEOUT_S,
    NamedRect,
    create_controls,
    select_single_lines,
)

_MESSAGE_TIMEOUT_S = 0.5
_ERROR_CANNOT_COMPLETE = -25204  # the program did not answer in time
_ERROR_API_DISABLED = -25211
_POINT_TYPE = 1  # values of `AXValueType`
_SIZE_TYPE = 2
_CONTROL_ROLES = {
    *("AXButton", "AXCheckBox", "AXComboBox", "AXDisclosureTriangle", "AXLink", "AXMenuBarItem"),
    *("AXMenuButton", "AXMenuItem", "AXPopUpButton", "AXRadioButton", "AXTextField"),
}
_LEAF_ROLES = {"AXImage", "AXScrollBar", "AXStaticText", "AXTextArea"}
_ITEM_VIEW_ROLES = {"AXOutline", "AXTable"}


class AxBackend:
    """The `AccessibilityBackend` of the screen `screen_rect`, which is in points."""

    def __init__(self, screen_rect: QRect, px_per_point: float) -> None:
        self._screen_rect = screen_rect
        self._px_per_point = px_per_point

    def list_controls(self) -> list[Target]:
        system = HIServices.AXUIElementCreateSystemWide()
        HIServices.AXUIElementSetMessagingTimeout(system, _MESSAGE_TIMEOUT_S)
        application = _read_attribute(system, "AXFocusedApplication")
        if application is None:
            return []
        roots = (_read_attribute(application, name) for name in ("AXFocusedWindow", "AXMenuBar"))
        pending = [(root, self._screen_rect) for root in roots if root is not None]
        deadline_s = time.monotonic() + QUERY_TIMEOUT_S
        named_rects: list[NamedRect] = []
        links: list[NamedRect] = []
        while pending:
            if time.monotonic() > deadline_s:
                raise AccessibilityError(f"the window was not read in {QUERY_TIMEOUT_S} s")
            element, clip_rect = pending.pop()
            bounds = _read_bounds(element)
            rect = bounds & clip_rect
            role = _read_attribute(element, "AXRole")
            if role in _LEAF_ROLES or (rect.isEmpty() and not bounds.isEmpty()):
                continue
            if role not in _CONTROL_ROLES:
                attribute = "AXVisibleRows" if role in _ITEM_VIEW_ROLES else "AXChildren"
                child_rect = rect if role in ("AXScrollArea", "AXWindow") else clip_rect
                pending += [
                    (child, child_rect) for child in _read_attribute(element, attribute) or ()
                ]
            elif _read_attribute(element, "AXEnabled") is not False:
                name = _read_attribute(element, "AXTitle") or _read_attribute(
                    element, "AXDescription"
                )
                (links if role == "AXLink" else named_rects).append((str(name or ""), rect))
        named_rects += select_single_lines(links)
        return create_controls(named_rects, self._screen_rect, self._px_per_point)

    def close(self) -> None:
        """Do nothing, because there is no connection."""


def _read_attribute(element: Any, name: str) -> Any:
    """Return the attribute `name`, or None if `element` lacks it or has vanished."""
    error_code, value = HIServices.AXUIElementCopyAttributeValue(element, name, None)
    if error_code in (_ERROR_CANNOT_COMPLETE, _ERROR_API_DISABLED):
        raise AccessibilityError(f"reading {name} failed with AXError {error_code}")
    return None if error_code else value


def _read_bounds(element: Any) -> QRect:
    position = _read_attribute(element, "AXPosition")
    size = _read_attribute(element, "AXSize")
    if position is None or size is None:
        return QRect()
    _, point = HIServices.AXValueGetValue(position, _POINT_TYPE, None)
    _, extent = HIServices.AXValueGetValue(size, _SIZE_TYPE, None)
    return QRectF(point.x, point.y, extent.width, extent.height).toRect()
