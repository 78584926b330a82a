"""Parses and formats Open Gaze messages: one self-closing XML element on each line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

MAX_LINE_BYTES = 8192

type Fields = Mapping[str, str | int | float]

# An XML parser would reject the markers that clients insert without escaping.
_REQUEST = re.compile(r'\s*<(GET|SET)\s+(.*")\s*/>\s*')
_ATTRIBUTE = re.compile(r'(\w{1,64})="([^"]*)"\s*')
_ATTRIBUTE_LIST = re.compile(f"(?:{_ATTRIBUTE.pattern})+")
# With unescaped quotes in a value, only an attribute of USER_DATA can end it.
_UNESCAPED_ATTRIBUTE = re.compile(r'(\w{1,64})="(.*?)"(?=\s{0,8}(?:ID|VALUE|DUR)="|$)')

_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_REFERENCE = re.compile(rf"&(?:({'|'.join(_ENTITIES)})|#([0-9]{{1,7}})|#x([0-9a-fA-F]{{1,6}}));")
_UNSAFE_CHARACTER = re.compile(r"[^A-Za-z0-9_.:,+-]")


@dataclass(frozen=True)
class Request:
    """A client's GET or SET. `attributes` excludes the ID, and is empty for a GET."""

    message_id: str
    attributes: Mapping[str, str]


def parse_request(line: bytes) -> Request | None:
    """Return the request in `line`, or None if it is not a GET or SET with an ID."""
    match = _REQUEST.fullmatch(line.decode(errors="replace"))
    if match is None:
        return None
    verb, text = match.groups()
    pattern = _ATTRIBUTE if _ATTRIBUTE_LIST.fullmatch(text) else _UNESCAPED_ATTRIBUTE
    attributes = {
        name: _REFERENCE.sub(_decode_reference, value) for name, value in pattern.findall(text)
    }
    if "ID" not in attributes:
        return None
    message_id = attributes.pop("ID")
    return Request(message_id, attributes if verb == "SET" else {})


def parse_state(attributes: Mapping[str, str]) -> bool:
    """Return the STATE attribute as a Boolean. Raise `KeyError` if it is missing."""
    return attributes["STATE"].lower() in ("1", "true")


def format_element(tag: str, fields: Fields) -> bytes:
    """Return one line of the protocol, in ASCII."""
    attributes = "".join(f'{name}="{_format_value(value)}" ' for name, value in fields.items())
    return f"<{tag} {attributes}/>\r\n".encode("ascii", "replace")


def _format_value(value: str | float) -> str:
    """PsychoPy cannot parse a space or `=` in a value, and PyGaze cannot parse an empty value."""
    if isinstance(value, float):
        return f"{value:.5f}"
    return _UNSAFE_CHARACTER.sub(_encode_character, str(value)) or "0"


def _encode_character(match: re.Match[str]) -> str:
    code_point = ord(match[0])
    return f"&#{code_point};" if _is_printable_xml(code_point) else "_"


def _decode_reference(match: re.Match[str]) -> str:
    entity, decimal, hexadecimal = match.groups()
    if entity:
        return _ENTITIES[entity]
    code_point = int(decimal) if decimal else int(hexadecimal, 16)
    is_valid = code_point in (0x9, 0xA, 0xD) or _is_printable_xml(code_point)
    return chr(code_point) if is_valid else match[0]


def _is_printable_xml(code_point: int) -> bool:
    """Return True for the characters of XML 1.0, except tab and line breaks."""
    return (
        0x20 <= code_point <= 0xD7FF
        or 0xE000 <= code_point <= 0xFFFD
        or 0x10000 <= code_point <= 0x10FFFF
    )
