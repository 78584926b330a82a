"""A connection to the AT-SPI bus, which sends many method calls before it awaits their replies."""

import time
from collections.abc import Sequence
from itertools import batched
from typing import Any

from jeepney import DBusAddress, HeaderFields, Message, MessageType, Properties, new_method_call
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from jeepney.wrappers import unwrap_msg

_LAUNCHER = DBusAddress("/org/a11y/bus", "org.a11y.Bus", "org.a11y.Bus")
_CONNECTION_TIMEOUT_S = 2.0
_MAX_PENDING_CALL_COUNT = 100  # the bus limits the replies that one client may await


def connect_accessibility_bus() -> DBusConnection:
    """Connect, and tell the session's programs that assistive technology is running."""
    with open_dbus_connection() as session:
        status = Properties(_LAUNCHER.with_interface("org.a11y.Status"))
        for message in (
            status.set("IsEnabled", "b", True),
            new_method_call(_LAUNCHER, "GetAddress"),
        ):
            body = unwrap_msg(session.send_and_get_reply(message, timeout=_CONNECTION_TIMEOUT_S))
    return open_dbus_connection(body[0])


def call_methods(
    connection: DBusConnection, messages: Sequence[Message], deadline_s: float
) -> list[Any]:
    """Return the body of each reply, or None for an error or for none by `deadline_s`.

    `deadline_s` is a time of `time.monotonic`. Errors are usual, because objects vanish.
    """
    bodies: list[Any] = [None] * len(messages)
    for batch in batched(enumerate(messages), _MAX_PENDING_CALL_COUNT, strict=False):
        indices_by_serial = {}
        for index, message in batch:
            serial = next(connection.outgoing_serial)
            connection.send(message, serial)
            indices_by_serial[serial] = index
        while indices_by_serial:
            try:
                reply = connection.receive(timeout=max(deadline_s - time.monotonic(), 0))
            except TimeoutError:
                return bodies
            reply_serial = reply.header.fields.get(HeaderFields.reply_serial)
            reply_index = indices_by_serial.pop(reply_serial, None)
            if reply_index is not None and reply.header.message_type is MessageType.method_return:
                bodies[reply_index] = reply.body
    return bodies
