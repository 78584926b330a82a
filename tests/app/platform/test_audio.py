import logging

import miniaudio
import numpy as np
import pytest

from gazedemo.platform.audio import SAMPLE_RATE_HZ, play_samples, synthesise_tones


def test_tones_have_their_frequencies_in_order():
    peaks_hz = [
        abs(np.fft.rfft(tone)).argmax() * SAMPLE_RATE_HZ / len(tone)
        for tone in np.split(synthesise_tones([660, 880]), 2)
    ]
    assert peaks_hz == pytest.approx([660, 880], abs=8)


def test_device_receives_every_sample(monkeypatch):
    chunks = []

    class NullDevice(miniaudio.PlaybackDevice):
        def __init__(self, **options):
            super().__init__(backends=[miniaudio.Backend.NULL], **options)

        def start(self, stream):
            chunks.extend(map(bytes, stream))
            super().start(stream)

    monkeypatch.setattr(miniaudio, "PlaybackDevice", NullDevice)
    samples = synthesise_tones([660])
    play_samples(samples)
    assert b"".join(chunks) == samples.tobytes()


def test_device_failure_is_logged(monkeypatch, caplog):
    def raise_error(**_):
        raise miniaudio.MiniaudioError("failed to init device")

    monkeypatch.setattr(miniaudio, "PlaybackDevice", raise_error)
    with caplog.at_level(logging.INFO, "gazedemo"):
        play_samples(synthesise_tones([660]))
    assert "failed to init device" in caplog.text
