"""The Open Gaze TCP server. It runs on its own thread, so no client can delay the tracking."""

import asyncio
import logging
import re
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from gazecore.errors import OutputError
from gazecore.processing import Sample
from gazecore.streaming.opengaze.calibration_runner import CalibrationRunner
from gazecore.streaming.opengaze.connection import Connection
from gazecore.streaming.opengaze.markers import MarkerQueue
from gazecore.streaming.opengaze.messages import (
    MAX_LINE_BYTES,
    Fields,
    Request,
    format_element,
    parse_request,
    parse_state,
)
from gazecore.streaming.opengaze.records import RecordEncoder
from gazecore.streaming.protocols import CalibrationListener

logger = logging.getLogger(__name__)

MAX_CONNECTION_COUNT = 32
_REQUEST_INTERVAL_S = 0.001  # limits the processor time that one client can take
_HTTP_REQUEST_LINE = re.compile(rb"[A-Z]+ /")  # any web page can post to a loopback port


class OpenGazeServer:
    """Serves records, markers and remote calibration on `host` and `port`.

    `on_marker` is called on the server's thread with each marker's text. The attribute `port` is
    the bound port. Raises `OutputError` if the address cannot be bound.
    """

    def __init__(
        self, listener: CalibrationListener, on_marker: Callable[[str], None], host: str, port: int
    ) -> None:
        try:
            self._socket = socket.create_server((host, port))
        except (OSError, TypeError) as error:
            raise OutputError(f"cannot listen on {host}:{port}: {error}") from error
        self.port: int = self._socket.getsockname()[1]
        self._listener = listener
        self._on_marker = on_marker
        self._encoder = RecordEncoder()
        self._markers = MarkerQueue()
        self._calibration_runner = CalibrationRunner(listener)
        self._connections: list[Connection] = []
        self._frame_size_px = (0, 0)
        self._close_requested = asyncio.Event()
        # The default loop of Windows leaks a signal socket if another thread closes it.
        self._runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
        self._loop = self._runner.get_loop()
        self._thread = threading.Thread(target=self._run_loop, name="Open Gaze", daemon=True)
        self._thread.start()

    def send(self, sample: Sample) -> None:
        """Queue `sample` for the server's thread."""
        self._loop.call_soon_threadsafe(self._publish_sample, sample)

    def close(self) -> None:
        """Disconnect the clients, and stop the thread."""
        self._loop.call_soon_threadsafe(self._close_requested.set)
        self._thread.join()

    def _run_loop(self) -> None:
        with self._runner:
            self._runner.run(self._serve_until_closed())

    async def _serve_until_closed(self) -> None:
        server = await asyncio.start_server(
            self._handle_connection, sock=self._socket, limit=MAX_LINE_BYTES
        )
        await self._close_requested.wait()
        server.close()
        for connection in self._connections:
            connection.transport.abort()

    def _publish_sample(self, sample: Sample) -> None:
        # A crop recording's frame without a face does not have the camera's size.
        if sample.seen or self._frame_size_px == (0, 0):
            self._frame_size_px = sample.frame.size_px
        self._calibration_runner.add_observation(sample.seen)
        groups = self._encoder.encode_sample(sample, self._markers.pop_text())
        for connection in self._connections:
            connection.send_record(groups)

    async def _handle_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        connection = Connection(writer.transport)
        self._add_connection(connection)
        # `readline` raises ValueError for a line of more than MAX_LINE_BYTES.
        with suppress(OSError, ValueError, asyncio.CancelledError):
            while (line := await reader.readline()) and not _HTTP_REQUEST_LINE.match(line):
                if request := parse_request(line):
                    connection.has_sent_request = True
                    writer.write(self._create_reply(connection, request))
                    await writer.drain()
                await asyncio.sleep(_REQUEST_INTERVAL_S)
        self._calibration_runner.cancel_calibration(connection)
        self._connections.remove(connection)
        connection.transport.abort()
        logger.debug("client disconnected; %d connections", len(self._connections))

    def _add_connection(self, connection: Connection) -> None:
        """At the limit, abort the oldest connection without a request, which may be the new one."""
        self._connections.append(connection)
        logger.debug("client connected; %d connections", len(self._connections))
        if len(self._connections) > MAX_CONNECTION_COUNT:
            for candidate in self._connections:
                if not (candidate.has_sent_request or candidate.transport.is_closing()):
                    candidate.transport.abort()
                    break

    def _create_reply(self, connection: Connection, request: Request) -> bytes:
        try:
            fields = self._handle_request(connection, request)
        except KeyError, ValueError:
            return format_element("NACK", {"ID": request.message_id})
        return format_element("ACK", {"ID": request.message_id, **fields})

    def _handle_request(self, connection: Connection, request: Request) -> Fields:
        match request.message_id:
            case "USER_DATA":
                return self._handle_user_data(request.attributes)
            case "CALIBRATE_START":
                return self._handle_calibration_start(connection, request.attributes)
            case "CALIBRATE_RESULT_SUMMARY":
                return self._calibration_runner.latest_result.encode_summary()
            case "SCREEN_SIZE":
                return _encode_size(*self._listener.screen.size_px)
            case "CAMERA_SIZE":
                return _encode_size(*self._frame_size_px)
            case _:
                return connection.handle_request(request)

    def _handle_user_data(self, attributes: Mapping[str, str]) -> Fields:
        if attributes:
            text = attributes["VALUE"]
            self._markers.add_marker(text, is_persistent=attributes.get("DUR", "0") == "0")
            self._on_marker(text)
        return {"VALUE": self._markers.current_text}

    def _handle_calibration_start(
        self, connection: Connection, attributes: Mapping[str, str]
    ) -> Fields:
        if attributes:
            should_start = parse_state(attributes)
            self._calibration_runner.cancel_calibration(connection)
            if should_start:
                self._calibration_runner.start_calibration(connection)
        return {"STATE": int(self._calibration_runner.is_running)}


def _encode_size(width_px: float, height_px: float) -> Fields:
    return {"X": 0, "Y": 0, "WIDTH": round(width_px), "HEIGHT": round(height_px)}
