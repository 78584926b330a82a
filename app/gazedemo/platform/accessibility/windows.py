"""Reads the controls of the foreground window through UI Automation, in one cached request."""

import ctypes
from functools import reduce
from typing import Any

import comtypes
import comtypes.client
from PySide6.QtCore import QRect

from gazecore import Target
from gazecore.interaction.desktop import AccessibilityError
from gazedemo.platform.accessibility.controls import (
    QUERY_TIMEOUT_S,
    NamedRect,
    create_controls,
    select_single_lines,
)

_CONTROL_TYPES = (
    *("Button", "CheckBox", "ComboBox", "Edit", "Hyperlink", "ListItem"),
    *("MenuItem", "RadioButton", "SplitButton", "TabItem", "TreeItem"),
)
_MAX_EDIT_HEIGHT_FRACTION = 0.06  # of the screen; in a taller editor, the position matters


class UiaBackend:
    """The `AccessibilityBackend` of the screen `screen_rect`, in physical desktop pixels."""

    def __init__(self, screen_rect: QRect) -> None:
        self._screen_rect = screen_rect
        self._is_com_initialised = False
        self._module: Any = None
        self._automation: Any = None

    def list_controls(self) -> list[Target]:
        try:
            if self._automation is None:
                self._connect()
            named_rects = self._list_named_rects()
        # comtypes raises `ValueError` for a null pointer, such as that of a window that has closed.
        except (comtypes.COMError, OSError, ValueError) as error:
            raise AccessibilityError(f"UI Automation failed: {error!r}") from error
        return create_controls(named_rects, self._screen_rect, px_per_unit=1.0)

    def close(self) -> None:
        self._automation = None
        if self._is_com_initialised:
            self._is_com_initialised = False
            comtypes.CoUninitialize()

    def _connect(self) -> None:
        if not self._is_com_initialised:
            comtypes.CoInitializeEx(comtypes.COINIT_MULTITHREADED)
            self._is_com_initialised = True
        uia = comtypes.client.GetModule("UIAutomationCore.dll")
        self._module = uia
        self._automation = comtypes.client.CreateObject(
            uia.CUIAutomation8, interface=uia.IUIAutomation2
        )
        self._automation.TransactionTimeout = round(1000 * QUERY_TIMEOUT_S)

    def _list_named_rects(self) -> list[NamedRect]:
        uia = self._module
        window_handle = ctypes.windll.user32.GetForegroundWindow()  # type: ignore[attr-defined,unused-ignore]
        if not window_handle:
            return []
        request = self._automation.CreateCacheRequest()
        for name in ("Name", "ControlType", "BoundingRectangle"):
            request.AddProperty(getattr(uia, f"UIA_{name}PropertyId"))
        window = self._automation.ElementFromHandle(window_handle)
        elements = window.FindAllBuildCache(
            uia.TreeScope_Descendants, self._create_condition(), request
        )
        max_edit_height_px = _MAX_EDIT_HEIGHT_FRACTION * self._screen_rect.height()
        named_rects = []
        links = []
        for index in range(elements.Length if elements else 0):
            element = elements.GetElement(index)
            bounds = element.CachedBoundingRectangle
            rect = QRect(
                bounds.left, bounds.top, bounds.right - bounds.left, bounds.bottom - bounds.top
            )
            control_type = element.CachedControlType
            if control_type == uia.UIA_HyperlinkControlTypeId:
                links.append((element.CachedName or "", rect))
            elif control_type != uia.UIA_EditControlTypeId or rect.height() <= max_edit_height_px:
                named_rects.append((element.CachedName or "", rect))
        return named_rects + select_single_lines(links)

    def _create_condition(self) -> Any:
        uia = self._module
        automation = self._automation
        type_conditions = (
            automation.CreatePropertyCondition(
                uia.UIA_ControlTypePropertyId, getattr(uia, f"UIA_{name}ControlTypeId")
            )
            for name in _CONTROL_TYPES
        )
        conditions = (
            reduce(automation.CreateOrCondition, type_conditions),
            automation.CreatePropertyCondition(uia.UIA_IsEnabledPropertyId, True),
            automation.CreatePropertyCondition(uia.UIA_IsOffscreenPropertyId, False),
        )
        return reduce(automation.CreateAndCondition, conditions)
