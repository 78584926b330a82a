"""Reads the controls of the active window through AT-SPI, on X11."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, Message, Properties, new_method_call
from jeepney.io.blocking import DBusConnection
from PySide6.QtCore import QRect

from gazecore import Target
from gazecore.interaction.desktop import AccessibilityError
from gazedemo.platform.accessibility.bus import call_methods, connect_accessibility_bus
from gazedemo.platform.accessibility.controls import QUERY_TIMEOUT_S, NamedRect, create_controls
from gazedemo.platform.accessibility.x11_window import find_window_transform, get_active_window

_APPLICATION_TIMEOUT_S = 0.5  # a stopped program must not delay the query of the active one
_MAX_NODE_COUNT = 10_000
_MAX_ITEM_COUNT = 1000  # the cells of a larger table are not listed
_SCREEN_COORDINATES = 0
_UNBOUNDED = QRect(-(2**20), -(2**20), 2**21, 2**21)


class _Role(IntEnum):
    """Values of `AtspiRole`."""

    CHECK_BOX = 7
    CHECK_MENU_ITEM = 8
    COMBO_BOX = 11
    ICON = 26
    IMAGE = 27
    LABEL = 29
    LIST = 31
    LIST_ITEM = 32
    MENU = 33
    MENU_ITEM = 35
    PAGE_TAB = 37
    PASSWORD_TEXT = 40
    POPUP_MENU = 41
    BUTTON = 43
    RADIO_BUTTON = 44
    RADIO_MENU_ITEM = 45
    SPIN_BUTTON = 52
    TABLE = 55
    TABLE_CELL = 56
    TEXT = 61
    TOGGLE_BUTTON = 62
    TREE = 65
    TREE_TABLE = 66
    WINDOW = 69
    ENTRY = 79
    DOCUMENT_FRAME = 82
    LINK = 88
    TREE_ITEM = 91
    DOCUMENT_WEB = 95
    LIST_BOX = 98
    STATIC = 116
    MENU_BUTTON = 129
    SWITCH = 130


class _State(IntFlag):
    """Bits of the first word of an `AtspiStateSet`."""

    ACTIVE = 1 << 1
    EDITABLE = 1 << 7
    MULTI_LINE = 1 << 17
    SELECTABLE = 1 << 22
    SENSITIVE = 1 << 24
    SHOWING = 1 << 25


_LEAF_CONTROL_ROLES = {
    _Role.BUTTON,
    _Role.CHECK_BOX,
    _Role.CHECK_MENU_ITEM,
    _Role.LINK,
    _Role.MENU_BUTTON,
    _Role.PASSWORD_TEXT,
    _Role.RADIO_BUTTON,
    _Role.RADIO_MENU_ITEM,
    _Role.SPIN_BUTTON,
    _Role.SWITCH,
    _Role.TOGGLE_BUTTON,
}
_CONTROL_ROLES = _LEAF_CONTROL_ROLES | {
    _Role.COMBO_BOX,
    _Role.MENU,
    _Role.MENU_ITEM,
    _Role.PAGE_TAB,
}
_ITEM_ROLES = {_Role.ICON, _Role.LIST_ITEM, _Role.TABLE_CELL, _Role.TREE_ITEM}
_TEXT_ROLES = {_Role.ENTRY, _Role.TEXT}
_LEAF_ROLES = _LEAF_CONTROL_ROLES | _TEXT_ROLES | {_Role.IMAGE, _Role.LABEL, _Role.STATIC}
_ITEM_VIEW_ROLES = {_Role.LIST, _Role.LIST_BOX, _Role.TABLE, _Role.TREE, _Role.TREE_TABLE}
_DOCUMENT_ROLES = {_Role.DOCUMENT_FRAME, _Role.DOCUMENT_WEB}
_POPUP_ROLES = {_Role.MENU, _Role.POPUP_MENU, _Role.WINDOW}


@dataclass(frozen=True)
class _Node:
    bus_name: str
    path: str
    clip_rect: QRect  # the part of the desktop in which it can be visible
    is_in_document: bool = False
    state: int = 0
    role: int = 0

    @property
    def is_control(self) -> bool:
        """Whether a click anywhere on it has one effect, unlike on an editor or a slider."""
        if self.role in _TEXT_ROLES:
            return self.state & (_State.EDITABLE | _State.MULTI_LINE) == _State.EDITABLE
        if self.role in _ITEM_ROLES:
            return bool(self.state & _State.SELECTABLE)
        return self.role in _CONTROL_ROLES

    @property
    def is_leaf(self) -> bool:
        """Whether its children need no search."""
        return self.role in _LEAF_ROLES or (self.role in _ITEM_ROLES and self.is_control)

    def create_call(self, interface: str, method: str, signature: str = "", *body: int) -> Message:
        address = DBusAddress(self.path, self.bus_name, f"org.a11y.atspi.{interface}")
        return new_method_call(address, method, signature or None, body)

    def create_getter(self, interface: str, name: str) -> Message:
        address = DBusAddress(self.path, self.bus_name, f"org.a11y.atspi.{interface}")
        return Properties(address).get(name)


class AtspiBackend:
    """The `AccessibilityBackend` of the screen `screen_rect`, in physical desktop pixels."""

    def __init__(self, screen_rect: QRect) -> None:
        self._screen_rect = screen_rect
        self._connection: DBusConnection | None = None

    def list_controls(self) -> list[Target]:
        try:
            if self._connection is None:
                self._connection = connect_accessibility_bus()
            named_rects = _TreeQuery(self._connection).list_named_rects()
        # jeepney raises `KeyError`, `RuntimeError` or `ValueError` for a bad session bus address.
        except (DBusErrorResponse, KeyError, OSError, RuntimeError, ValueError) as error:
            self.close()
            raise AccessibilityError(f"the AT-SPI bus is unavailable: {error!r}") from error
        return create_controls(named_rects, self._screen_rect, px_per_unit=1.0)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


class _TreeQuery:
    """One breadth-first walk, with one batch of calls for each attribute of each level."""

    def __init__(self, connection: DBusConnection) -> None:
        self._connection = connection
        self._deadline_s = time.monotonic() + QUERY_TIMEOUT_S
        self._node_count = 0

    def list_named_rects(self) -> list[NamedRect]:
        """Return the controls of the active window and its popups, in physical desktop pixels."""
        x11_window = get_active_window()
        layers = deque(self._clip_nodes(self._find_windows(x11_window.title)))
        if not layers:
            return []
        transform = find_window_transform(layers[0].clip_rect, x11_window.rect)
        named_rects: list[NamedRect] = []
        while layers:
            layer = layers.popleft()
            controls, popups = self._find_controls(layer)
            layers += popups
            named_rects = [
                (name, rect)
                for name, rect in named_rects
                if not layer.clip_rect.contains(rect.center())
            ]
            named_rects += self._describe_controls(controls)
        return [(name, transform.mapRect(rect)) for name, rect in named_rects]

    def _find_windows(self, title: str) -> list[_Node]:
        """Return the active window, and then the popups of its program."""
        desktop = _Node("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root", _UNBOUNDED)
        applications = self._list_children([desktop])
        windows = self._select_showing(self._list_children(applications, _APPLICATION_TIMEOUT_S))
        active_windows = [window for window in windows if window.state & _State.ACTIVE]
        if not active_windows and title:  # Chromium is never active without a window manager
            names = self._read_names(windows)
            active_windows = [windows[index] for index, name in enumerate(names) if name == title]
        if len(active_windows) != 1:
            return []
        (active_window,) = active_windows
        popups = [
            window
            for window in windows
            if window is not active_window
            and window.bus_name == active_window.bus_name
            and window.role in _POPUP_ROLES
        ]
        return [active_window, *popups]

    def _find_controls(self, root: _Node) -> tuple[list[_Node], list[_Node]]:
        """Return the controls below `root`, and the popup menus, which are not searched."""
        controls = []
        popups = []
        parents = [root]
        while parents:
            parents = self._select_small(parents)
            nodes = self._select_showing(self._list_children(parents))
            parents = []
            clipping_nodes = []
            for node in nodes:
                if node.is_control and node.state & _State.SENSITIVE:
                    controls.append(node)
                if node.is_leaf:
                    continue
                if node.role == _Role.POPUP_MENU:
                    popups.append(replace(node, clip_rect=_UNBOUNDED))
                elif node.is_control:  # its children are in a popup, or on the page of a tab
                    parents.append(replace(node, clip_rect=_UNBOUNDED))
                elif node.role in _DOCUMENT_ROLES:
                    clipping_nodes.append(replace(node, is_in_document=True))
                elif node.is_in_document:  # an HTML element does not clip its children
                    parents.append(node)
                else:
                    clipping_nodes.append(node)
            parents += self._clip_nodes(clipping_nodes)
        return controls, self._clip_nodes(popups)

    def _describe_controls(self, controls: Sequence[_Node]) -> list[NamedRect]:
        controls = self._clip_nodes(controls)
        links = [node for node in controls if node.role == _Role.LINK]
        controls = [node for node in controls if node.role != _Role.LINK] + self._clip_links(links)
        rects = [control.clip_rect for control in controls]
        return list(zip(self._read_names(controls), rects, strict=True))

    def _read_names(self, nodes: Sequence[_Node]) -> list[str]:
        bodies = self._call([node.create_getter("Accessible", "Name") for node in nodes])
        return [body[0][1] if body else "" for body in bodies]

    def _clip_links(self, links: Sequence[_Node]) -> list[_Node]:
        """Keep the first line of each wrapped link, whose bounds' centre may be on other text."""
        arguments = ("Text", "GetCharacterExtents", "iu", 0, _SCREEN_COORDINATES)
        bodies = self._call([link.create_call(*arguments) for link in links])
        clipped_links = []
        for link, body in zip(links, bodies, strict=True):
            rect = link.clip_rect
            first_character = QRect(*body) & rect if body else QRect()
            if not first_character.isEmpty() and rect.height() > 1.8 * first_character.height():
                rect = QRect(first_character)
                rect.setRight(link.clip_rect.right())
            clipped_links.append(replace(link, clip_rect=rect))
        return clipped_links

    def _list_children(
        self, parents: Sequence[_Node], timeout_s: float = QUERY_TIMEOUT_S
    ) -> list[_Node]:
        messages = [parent.create_call("Accessible", "GetChildren") for parent in parents]
        children = [
            _Node(bus_name, path, parent.clip_rect, parent.is_in_document)
            for parent, body in zip(parents, self._call(messages, timeout_s), strict=True)
            for bus_name, path in (body[0] if body else ())
            if bus_name
        ]
        self._node_count += len(children)
        if self._node_count > _MAX_NODE_COUNT:
            raise AccessibilityError(f"the active window has more than {_MAX_NODE_COUNT} objects")
        return children

    def _select_showing(self, nodes: Sequence[_Node]) -> list[_Node]:
        """Return the nodes that are on the screen, with their states and roles."""
        bodies = self._call([node.create_call("Accessible", "GetState") for node in nodes])
        nodes = [
            replace(node, state=body[0][0])
            for node, body in zip(nodes, bodies, strict=True)
            if body and body[0] and body[0][0] & _State.SHOWING
        ]
        bodies = self._call([node.create_call("Accessible", "GetRole") for node in nodes])
        return [
            replace(node, role=body[0]) for node, body in zip(nodes, bodies, strict=True) if body
        ]

    def _select_small(self, parents: Sequence[_Node]) -> list[_Node]:
        """Return `parents` without the lists and tables that have too many items."""
        views = [node for node in parents if node.role in _ITEM_VIEW_ROLES]
        bodies = self._call([view.create_getter("Accessible", "ChildCount") for view in views])
        return [node for node in parents if node.role not in _ITEM_VIEW_ROLES] + [
            view
            for view, body in zip(views, bodies, strict=True)
            if body and body[0][1] <= _MAX_ITEM_COUNT
        ]

    def _clip_nodes(self, nodes: Sequence[_Node]) -> list[_Node]:
        """Return the nodes that have a visible part, with that part as their `clip_rect`."""
        arguments = ("Component", "GetExtents", "u", _SCREEN_COORDINATES)
        bodies = self._call([node.create_call(*arguments) for node in nodes])
        return [
            replace(node, clip_rect=rect)
            for node, body in zip(nodes, bodies, strict=True)
            if body and not (rect := QRect(*body[0]) & node.clip_rect).isEmpty()
        ]

    def _call(self, messages: Sequence[Message], timeout_s: float = QUERY_TIMEOUT_S) -> list[Any]:
        deadline_s = min(self._deadline_s, time.monotonic() + timeout_s)
        bodies = call_methods(self._connection, messages, deadline_s)
        # With some controls missing, the posterior of the others would be too high.
        if time.monotonic() >= self._deadline_s:
            raise AccessibilityError(f"the active window did not answer in {QUERY_TIMEOUT_S} s")
        return bodies
