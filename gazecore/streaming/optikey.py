"""OptiKey's "GazeTracker" point source: one UDP datagram for each confident sample."""

import socket
from contextlib import suppress
from datetime import datetime, timedelta

from gazecore.errors import OutputError
from gazecore.processing import Sample
from gazecore.streaming.config import LOOPBACK_HOST


class OptiKeyOutput:
    """Sends points in desktop pixels to `port` on loopback, where OptiKey listens."""

    def __init__(self, port: int) -> None:
        self._address = (LOOPBACK_HOST, port)
        self._previous_px = (0, 0)
        try:
            self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        except OSError as error:
            raise OutputError(f"cannot open a socket for OptiKey: {error.strerror}") from error
        self._socket.setblocking(False)

    def send(self, sample: Sample) -> None:
        """Send the filtered point if `sample` is confident. The protocol has no validity field."""
        if not (sample.is_confident and sample.filtered and sample.profile):
            return
        left_px, top_px = sample.profile.screen_origin_px
        # Integers, because OptiKey parses decimals with the user's locale.
        x_px = round(left_px + sample.filtered.x)
        y_px = round(top_px + sample.filtered.y)
        while (x_px, y_px) in ((0, 0), self._previous_px):  # OptiKey discards both
            x_px += 1
        self._previous_px = (x_px, y_px)
        # OptiKey discards a point that is 150 ms old, so this is the local time of sending.
        timestamp_ms = (datetime.now() - datetime.min) // timedelta(milliseconds=1)
        with suppress(OSError):  # no receiver, or a full buffer
            self._socket.sendto(f"STREAM_DATA {timestamp_ms} {x_px} {y_px}".encode(), self._address)

    def close(self) -> None:
        """Close the socket."""
        self._socket.close()
