"""The Windows and macOS backends against fakes of their libraries, which show the same window.

The fakes follow the published APIs. They cannot show that a real system behaves in the same way.
"""

import ctypes
import importlib
import sys
from dataclasses import dataclass
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from PySide6.QtCore import QRect

from gazecore import Target
from gazecore.interaction.desktop import AccessibilityError

SCREEN_RECT = QRect(1000, 0, 1000, 800)
UIA_TYPE_IDS = {
    "Button": 50000,
    "CheckBox": 50002,
    "ComboBox": 50003,
    "Edit": 50004,
    "Hyperlink": 50005,
    "ListItem": 50007,
    "MenuItem": 50011,
    "RadioButton": 50013,
    "TabItem": 50019,
    "Text": 50020,
    "TreeItem": 50024,
    "SplitButton": 50031,
}
UIA_PROPERTY_IDS = {
    "BoundingRectangle": 30001,
    "ControlType": 30003,
    "Name": 30005,
    "IsEnabled": 30010,
    "IsOffscreen": 30022,
}


@dataclass
class Element:
    name: str | None
    uia_type: str
    ax_role: str
    bounds: tuple[int, int, int, int]
    is_enabled: bool = True


ELEMENTS = [
    Element("OK", "Button", "AXButton", (1100, 100, 24, 24)),
    Element(None, "Button", "AXButton", (1130, 100, 24, 24)),
    Element("Search", "Edit", "AXTextField", (1200, 100, 200, 24)),
    Element("Home", "Hyperlink", "AXLink", (1100, 200, 40, 17)),
    Element("News", "Hyperlink", "AXLink", (1150, 200, 40, 17)),
    Element("Wrapped", "Hyperlink", "AXLink", (1100, 230, 400, 35)),
    Element("Disabled", "Button", "AXButton", (1160, 100, 24, 24), is_enabled=False),
    Element("Editor", "Edit", "AXTextArea", (1100, 300, 400, 300)),
    Element("Caption", "Text", "AXStaticText", (1500, 100, 80, 17)),
    Element("Scrolled out", "Button", "AXButton", (1100, 750, 24, 24)),
]
WINDOW_BOUNDS = (1050, 50, 900, 650)


class ComError(Exception):
    pass


class FakeSystem:
    has_window = True
    is_responding = True


def create_uia_backend(system, monkeypatch):
    def get_properties(element):
        left, top, width, height = element.bounds
        return {
            30001: SimpleNamespace(left=left, top=top, right=left + width, bottom=top + height),
            30003: UIA_TYPE_IDS[element.uia_type],
            30005: element.name,
            30010: element.is_enabled,
            30022: not QRect(*WINDOW_BOUNDS).intersects(QRect(*element.bounds)),
        }

    def find_all(scope, condition, request):
        if not system.is_responding:
            raise ComError("timeout")
        cached_ids = [call.args[0] for call in request.AddProperty.call_args_list]
        names = {value: f"Cached{name}" for name, value in UIA_PROPERTY_IDS.items()}
        matches = [
            SimpleNamespace(**{names[key]: properties[key] for key in cached_ids})
            for properties in map(get_properties, ELEMENTS)
            if condition(properties)
        ]
        return SimpleNamespace(Length=len(matches), GetElement=matches.__getitem__)

    automation = SimpleNamespace(
        CreateCacheRequest=Mock,
        CreatePropertyCondition=lambda key, value: lambda item: item[key] == value,
        CreateAndCondition=lambda first, second: lambda item: first(item) and second(item),
        CreateOrCondition=lambda first, second: lambda item: first(item) or second(item),
        ElementFromHandle=lambda handle: SimpleNamespace(FindAllBuildCache=find_all),
    )
    module = SimpleNamespace(
        CUIAutomation8=object,
        IUIAutomation2=object,
        TreeScope_Descendants=4,
        **{f"UIA_{name}ControlTypeId": value for name, value in UIA_TYPE_IDS.items()},
        **{f"UIA_{name}PropertyId": value for name, value in UIA_PROPERTY_IDS.items()},
    )
    comtypes = Mock(COMError=ComError)
    comtypes.client.GetModule.return_value = module
    comtypes.client.CreateObject.return_value = automation
    user32 = SimpleNamespace(GetForegroundWindow=lambda: int(system.has_window))
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(user32=user32), raising=False)
    libraries = {"comtypes": comtypes, "comtypes.client": comtypes.client}
    return import_backend("windows", libraries, monkeypatch).UiaBackend(SCREEN_RECT)


def create_ax_backend(system, monkeypatch):
    def create_node(role, bounds, **attributes):
        left, top, width, height = bounds
        position = {1: SimpleNamespace(x=left, y=top)}
        size = {2: SimpleNamespace(width=width, height=height)}
        return {"AXRole": role, "AXPosition": position, "AXSize": size, **attributes}

    def copy_attribute(node, name, output):
        if not system.is_responding:
            return -25204, None
        is_missing = node.get(name) is None or (name == "AXFocusedWindow" and not system.has_window)
        return (-25212, None) if is_missing else (0, node[name])

    children = [
        create_node(item.ax_role, item.bounds, AXTitle=item.name, AXEnabled=item.is_enabled)
        for item in ELEMENTS
    ]
    group = create_node("AXGroup", (0, 0, 0, 0), AXChildren=children)
    window = create_node("AXWindow", WINDOW_BOUNDS, AXChildren=[group])
    library = SimpleNamespace(
        AXUIElementCreateSystemWide=lambda: {"AXFocusedApplication": {"AXFocusedWindow": window}},
        AXUIElementSetMessagingTimeout=Mock(),
        AXUIElementCopyAttributeValue=copy_attribute,
        AXValueGetValue=lambda value, value_type, output: (True, value[value_type]),
    )
    return import_backend("macos", {"HIServices": library}, monkeypatch).AxBackend(SCREEN_RECT, 1.0)


def import_backend(name, libraries, monkeypatch):
    for library_name, library in libraries.items():
        monkeypatch.setitem(sys.modules, library_name, library)
    module = importlib.import_module(f"gazedemo.platform.accessibility.{name}")
    del sys.modules[module.__name__]  # it refers to the fakes
    return module


@pytest.fixture
def system():
    return FakeSystem()


@pytest.fixture(params=[create_uia_backend, create_ax_backend], ids=["windows", "macos"])
def backend(request, system, monkeypatch):
    backend = request.param(system, monkeypatch)
    yield backend
    backend.close()


def test_backend_lists_only_enabled_visible_controls_in_screen_pixels(backend):
    assert set(backend.list_controls()) == {
        Target("OK", 100, 100, 24, 24),
        Target("", 130, 100, 24, 24),
        Target("Search", 200, 100, 200, 24),
        Target("Home", 100, 200, 40, 17),
        Target("News", 150, 200, 40, 17),
    }


def test_backend_without_active_window_lists_nothing(backend, system):
    system.has_window = False
    assert backend.list_controls() == []


def test_backend_raises_for_unresponsive_program_and_recovers(backend, system):
    system.is_responding = False
    with pytest.raises(AccessibilityError):
        backend.list_controls()
    system.is_responding = True
    assert len(backend.list_controls()) == 5
