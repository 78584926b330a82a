import math
import socket
from contextlib import closing

import pytest

from gazecore import Frame
from gazecore.processing import Pipeline
from gazecore.streaming.lsl import LslOutput, create_source_id
from helpers.outputs import FIRST_TARGET, configure_local_lsl, create_sample


def test_source_id_differs_between_hosts(monkeypatch):
    source_ids = set()
    for host_name in ("booth-1", "booth-2", "booth-1"):
        monkeypatch.setattr(socket, "gethostname", lambda name=host_name: name)
        source_ids.add(create_source_id("camera 0"))
    assert len(source_ids) == 2


def test_source_id_differs_between_sources():
    assert create_source_id("camera 0") != create_source_id("camera 1")


def test_inlet_reads_samples_and_xdf_metadata(tmp_path, monkeypatch, tracker, user, profile):
    pylsl = configure_local_lsl(tmp_path, monkeypatch)
    sample = Pipeline(tracker, profile).process(Frame(0, 0.0, user.render_frame(FIRST_TARGET)))
    with closing(LslOutput(str(tmp_path))) as output:
        streams = pylsl.resolve_byprop("source_id", create_source_id(str(tmp_path)), timeout=20)
        inlet = pylsl.StreamInlet(streams[0], recover=False)
        stream_info = inlet.info(20)
        inlet.open_stream(20)
        output.send(sample)
        output.send(create_sample(profile, is_confident=False))
        values, timestamp_s = inlet.pull_sample(20)
        values_without_face, _ = inlet.pull_sample(20)

    channels = dict(zip(stream_info.get_channel_labels(), values, strict=True))
    assert stream_info.type() == "Gaze"
    assert channels["x"] == sample.filtered.x
    assert channels["y"] == sample.filtered.y
    assert channels["sigma"] == sample.filtered.sigma
    assert channels["confident"] == 1
    assert channels["origin_z"] == pytest.approx(sample.seen.origin_mm[2])
    assert values_without_face[3] == 0
    assert math.isnan(values_without_face[-1])
    assert timestamp_s < pylsl.local_clock()
    assert stream_info.get_channel_types()[:4] == [
        "ScreenX",
        "ScreenY",
        "ScreenSigma",
        "Confidence",
    ]
    assert set(stream_info.get_channel_units()) == {"pixels", "normalized", "mm"}
    assert stream_info.as_xml().count("<coordinate_system>image-space<") == 3
    assert stream_info.as_xml().count("<coordinate_system>camera-space<") == 6
