import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazecore.streaming.opengaze.messages import Request, format_element, parse_request


def parse_marker(text):
    request = parse_request(f'<SET ID="USER_DATA" VALUE="{text}" DUR="1" />\r\n'.encode())
    assert request.attributes["DUR"] == "1"
    return request.attributes["VALUE"]


@pytest.mark.parametrize(
    "text",
    [
        "a=1&copy=2",
        "&copy;&nbsp;&amp",
        "x&#38y",
        "&#0;&#xD800;&#9999999;",
        'a="1" b="2"',
        '"cats" & dogs',
        "<b/>",
    ],
)
def test_unescaped_marker_is_parsed_verbatim(text):
    assert parse_marker(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [("&lt;&gt;&quot;&apos;", "<>\"'"), ("&amp;lt;", "&lt;"), ("&#252;&#x89C6;&#128;", "ü视\x80")],
)
def test_xml_references_are_decoded_once(text, expected):
    assert parse_marker(text) == expected


def test_get_request_has_no_attributes():
    assert parse_request(b'<GET ID="API_ID" VALUE="1" />') == Request("API_ID", {})


@given(st.text(st.characters(exclude_categories=["C"]), min_size=1))
def test_formatted_value_decodes_to_original(text):
    assert ElementTree.fromstring(format_element("REC", {"USER": text})).get("USER") == text


@given(st.text(max_size=60))
def test_formatted_value_is_parsable_by_psychopy_and_pygaze(text):
    line = format_element("ACK", {"VALUE": text})
    assert re.fullmatch(rb'<ACK VALUE="[^\s="]+" />\r\n', line)
    assert ElementTree.fromstring(line).tag == "ACK"


@given(st.binary(max_size=200) | st.text(max_size=60).map(lambda t: f'<SET ID="{t}" />'.encode()))
def test_parser_accepts_arbitrary_line(line):
    assert isinstance(parse_request(line), Request | None)
