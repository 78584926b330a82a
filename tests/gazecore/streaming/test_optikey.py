import re
import socket
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from gazecore.streaming.optikey import OptiKeyOutput
from helpers.outputs import create_sample

OPTIKEY_PATTERN = r"STREAM_DATA\s(\d+)\s(-?\d+)\s(-?\d+)"


def exchange_datagrams(samples, expected_count):
    """Send `samples`, and return the timestamp and the coordinates of each datagram."""
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        with closing(OptiKeyOutput(receiver.getsockname()[1])) as output:
            for sample in samples:
                output.send(sample)
        datagrams = [receiver.recv(99).decode() for _ in range(expected_count)]
    return [tuple(map(int, re.fullmatch(OPTIKEY_PATTERN, text).groups())) for text in datagrams]


def test_only_confident_points_are_sent_in_desktop_pixels(profile):
    profile = profile.with_metadata(screen_origin_px=(-1920, 10))
    samples = [create_sample(profile, is_confident=False), create_sample(profile, x=100.4, y=50)]
    assert exchange_datagrams(samples, 1)[0][1:] == (-1820, 60)


@pytest.mark.parametrize(("x", "y", "expected_x"), [(0, 0, [1, 2, 1]), (5, 5, [5, 6, 5])])
def test_origin_and_repeated_points_are_shifted(profile, x, y, expected_x):
    datagrams = exchange_datagrams([create_sample(profile, x=x, y=y)] * 3, 3)
    assert [datagram[1] for datagram in datagrams] == expected_x


def test_timestamp_is_local_time_of_sending(profile):
    before = datetime.now() - timedelta(milliseconds=1)
    timestamp_ms = exchange_datagrams([create_sample(profile)], 1)[0][0]
    assert before <= datetime.min + timedelta(milliseconds=timestamp_ms) <= datetime.now()
