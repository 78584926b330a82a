import socket
from contextlib import ExitStack, closing

import pytest

from gazecore.streaming.opengaze.connection import MAX_BUFFERED_BYTES
from gazecore.streaming.opengaze.server import MAX_CONNECTION_COUNT, OpenGazeServer
from helpers.outputs import OpenGazeClient, StubListener, create_sample


@pytest.fixture
def listener():
    return StubListener()


@pytest.fixture
def server(listener):
    with closing(OpenGazeServer(listener, lambda text: None, "127.0.0.1", 0)) as server:
        yield server


@pytest.fixture
def connect_client(server):
    with ExitStack() as clients:
        yield lambda: clients.enter_context(closing(OpenGazeClient(server.port)))


@pytest.fixture
def client(connect_client):
    return connect_client().enable_records()


def read_markers(server, client, profile, record_count):
    for index in range(record_count):
        server.send(create_sample(profile, index))
    return [client.read_message("REC")["USER"] for _ in range(record_count)]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [({}, ["A", "A", "A"]), ({"DUR": 0}, ["A", "A", "A"]), ({"DUR": 1}, ["A", "0", "0"])],
)
def test_marker_persists_unless_it_has_duration(server, client, profile, attributes, expected):
    assert client.send_request("SET", "USER_DATA", VALUE="A", **attributes)["VALUE"] == "A"
    assert read_markers(server, client, profile, 3) == expected


def test_two_markers_in_one_frame_both_reach_stream(server, client, profile):
    for text in ("A", "B"):
        client.send_request("SET", "USER_DATA", VALUE=text, DUR=1)
    assert read_markers(server, client, profile, 3) == ["A", "B", "0"]


@pytest.mark.parametrize(("show_state", "cause"), [(0, "no observations"), (1, "only the window")])
def test_failed_calibration_is_reported_and_keeps_profile(client, listener, show_state, cause):
    for message_id in ("CALIBRATE_DELAY", "CALIBRATE_TIMEOUT"):
        client.send_request("SET", message_id, VALUE=0.01)
    client.send_request("SET", "CALIBRATE_SHOW", STATE=show_state)
    client.send_request("SET", "CALIBRATE_START", STATE=1)
    assert client.read_message("CAL", "CALIB_RESULT")["LV9"] == "0"
    assert client.send_request("GET", "CALIBRATE_RESULT_SUMMARY")["VALID_POINTS"] == "0"
    assert listener.profiles == []
    assert cause in str(listener.errors[0])


def test_only_starting_client_can_cancel_calibration(client, connect_client):
    assert client.send_request("SET", "CALIBRATE_START", STATE=1)["STATE"] == "1"
    assert connect_client().send_request("SET", "CALIBRATE_START", STATE=0)["STATE"] == "1"
    assert client.send_request("SET", "CALIBRATE_START", STATE=0)["STATE"] == "0"


def test_malformed_requests_keep_connection_open(client):
    client.socket.sendall(b"\xff\x00\r\n<SET />\r\n")
    assert client.send_request("SET", "CALIBRATE_ADDPOINT", "NACK", X="nan", Y=7)
    assert client.send_request("GET", "CALIBRATE_ADDPOINT")["PTS"] == "9"


@pytest.mark.parametrize(
    "data",
    [b"x" * 20_000, b'POST / HTTP/1.1\r\n\r\n<SET ID="CALIBRATE_START" STATE="1" />\r\n'],
    ids=["overlong line", "HTTP request"],
)
def test_foreign_protocol_closes_only_its_connection(client, connect_client, data):
    foreign_client = connect_client()
    foreign_client.socket.sendall(data)
    with pytest.raises(ConnectionError):
        foreign_client.read_message("ACK", "CALIBRATE_START")
    assert client.send_request("GET", "CALIBRATE_START")["STATE"] == "0"


def test_idle_connections_do_not_exclude_clients(client, connect_client):
    idle_clients = [connect_client() for _ in range(MAX_CONNECTION_COUNT + 8)]
    assert connect_client().send_request("GET", "API_ID")["VALUE"] == "2.0"
    assert client.send_request("GET", "API_ID")["VALUE"] == "2.0"
    with pytest.raises(ConnectionError):
        idle_clients[0].read_message("REC")


def test_stalled_and_closed_clients_do_not_delay_others(server, client, connect_client, profile):
    stalled_client = connect_client().enable_records()
    stalled_client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    stalled_transport = server._connections[-1].transport
    stalled_transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1024)
    connect_client().enable_records().socket.shutdown(socket.SHUT_RDWR)
    for _ in range(40):
        for _ in range(100):
            server.send(create_sample(profile))
        records = [client.read_message("REC") for _ in range(100)]
    assert records[-1]["CNT"] == "4000"
    assert 0 < stalled_transport.get_write_buffer_size() < MAX_BUFFERED_BYTES + 1024
