"""The state of one client's connection, and the requests that affect only that connection."""

import asyncio
from collections.abc import Mapping
from importlib.metadata import version

from gazecore.streaming.opengaze.calibration import DEFAULT_TARGETS, RemoteCalibrationConfig
from gazecore.streaming.opengaze.messages import Fields, Request, format_element, parse_state
from gazecore.streaming.opengaze.records import TICKS_PER_S

MAX_BUFFERED_BYTES = 64 * 1024
_MAX_ENABLED_GROUPS = 64
_MAX_TARGET_COUNT = 64
_MAX_INTERVAL_S = 30.0
_SWITCH_PREFIX = "ENABLE_SEND_"
_CONSTANT_REPLIES: dict[str, Fields] = {
    "TIME_TICK_FREQUENCY": {"FREQ": TICKS_PER_S},
    "PRODUCT_ID": {"VALUE": "gazedemo"},
    "COMPANY_ID": {"VALUE": "gazedemo"},
    "SERIAL_ID": {"VALUE": version("gazedemo")},
    "API_ID": {"VALUE": "2.0"},
}


class Connection:
    """One client's enabled field groups and calibration settings."""

    def __init__(self, transport: asyncio.WriteTransport) -> None:
        self.transport = transport
        self.calibration_config = RemoteCalibrationConfig()
        self.has_sent_request = False
        self.has_calibrated = False
        self._has_queried_targets = False
        self._enabled_groups: set[str] = set()

    @property
    def expects_lead_in(self) -> bool:
        """Whether the client waits for one extra target, as PyGaze does when it recalibrates."""
        return self._has_queried_targets and self.has_calibrated

    def send_message(self, tag: str, fields: Fields) -> None:
        """Send a message, or drop it if `MAX_BUFFERED_BYTES` are waiting for the client."""
        transport = self.transport
        if not transport.is_closing() and transport.get_write_buffer_size() < MAX_BUFFERED_BYTES:
            transport.write(format_element(tag, fields))

    def send_record(self, groups: Mapping[str, Fields]) -> None:
        """Send a REC message with the enabled `groups`, if the client has enabled data."""
        if "DATA" not in self._enabled_groups:
            return
        record: dict[str, str | int | float] = {}
        for group, fields in groups.items():
            if group in self._enabled_groups:
                record.update(fields)
        self.send_message("REC", record)

    def handle_request(self, request: Request) -> Fields:
        """Return the fields of the ACK. Raise `KeyError` or `ValueError` for a bad attribute."""
        attributes = request.attributes
        config = self.calibration_config
        match request.message_id:
            case message_id if message_id.startswith(_SWITCH_PREFIX):
                return self._handle_switch(message_id.removeprefix(_SWITCH_PREFIX), attributes)
            case "CALIBRATE_DELAY":
                if attributes:
                    config.delay_s = _parse_number(attributes, "VALUE", _MAX_INTERVAL_S)
                return {"VALUE": config.delay_s}
            case "CALIBRATE_TIMEOUT":
                if attributes:
                    config.duration_s = _parse_number(attributes, "VALUE", _MAX_INTERVAL_S)
                return {"VALUE": config.duration_s}
            case "CALIBRATE_SHOW":
                if attributes:
                    config.server_draws_targets = parse_state(attributes)
                return {"STATE": int(config.server_draws_targets)}
            case "CALIBRATE_ADDPOINT":
                if attributes:
                    self._add_target(attributes)
                else:
                    self._has_queried_targets = True
                return self._encode_targets()
            case "CALIBRATE_CLEAR":
                config.targets = []
                return self._encode_targets()
            case "CALIBRATE_RESET":
                config.targets = list(DEFAULT_TARGETS)
                return self._encode_targets()
            case message_id:  # clients block until every ID is acknowledged, even an unknown one
                return _CONSTANT_REPLIES.get(message_id) or attributes or {"STATE": 0}

    def _handle_switch(self, group: str, attributes: Mapping[str, str]) -> Fields:
        if attributes:
            if not parse_state(attributes):
                self._enabled_groups.discard(group)
            elif len(self._enabled_groups) < _MAX_ENABLED_GROUPS:
                self._enabled_groups.add(group)
        return {"STATE": int(group in self._enabled_groups)}

    def _add_target(self, attributes: Mapping[str, str]) -> None:
        targets = self.calibration_config.targets
        if len(targets) == _MAX_TARGET_COUNT:
            raise ValueError(f"a calibration has at most {_MAX_TARGET_COUNT} targets")
        target = (_parse_number(attributes, "X", 1), _parse_number(attributes, "Y", 1))
        if not targets or target != targets[-1]:  # PyGaze sometimes sends a request twice
            targets.append(target)

    def _encode_targets(self) -> Fields:
        targets = self.calibration_config.targets
        fields: dict[str, int | float] = {"PTS": len(targets)}
        for number, target in enumerate(targets, start=1):
            fields[f"X{number}"], fields[f"Y{number}"] = target
        return fields


def _parse_number(attributes: Mapping[str, str], name: str, maximum: float) -> float:
    value = float(attributes[name])
    if not 0 <= value <= maximum:
        raise ValueError(f"{name} must be from 0 to {maximum:g}, not {value:g}")
    return value
