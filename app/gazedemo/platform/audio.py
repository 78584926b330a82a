"""Short tones on the default audio device."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from gazecore.storage import suppress_native_stderr

logger = logging.getLogger(__name__)

SAMPLE_RATE_HZ = 44100
_TONE_DURATION_S = 0.13
_FADE_DURATION_S = 0.01  # an abrupt start or end is heard as a click
_AMPLITUDE = 0.35 * np.iinfo(np.int16).max
_BUFFER_DURATION_MS = 30
_DRAIN_DURATION_S = 0.25  # closing the device discards what is still buffered


class TonePlayer:
    """Plays on a thread of its own, because opening a device can block."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="audio")

    def play_tones(self, frequencies_hz: Sequence[float]) -> None:
        """Queue one tone for each of `frequencies_hz`, and return at once."""
        self._executor.submit(play_samples, synthesise_tones(frequencies_hz))

    def close(self) -> None:
        """Discard the queued tones."""
        self._executor.shutdown(wait=False, cancel_futures=True)


def synthesise_tones(frequencies_hz: Sequence[float]) -> NDArray[np.int16]:
    """Return consecutive sine tones, as mono samples at `SAMPLE_RATE_HZ`."""
    times_s = np.arange(0, _TONE_DURATION_S, 1 / SAMPLE_RATE_HZ)
    envelope = np.minimum(np.minimum(times_s, times_s[::-1]) / _FADE_DURATION_S, 1)
    tones = envelope * np.sin(2 * np.pi * np.outer(frequencies_hz, times_s))
    return (_AMPLITUDE * tones.ravel()).astype(np.int16)


def play_samples(samples: NDArray[np.int16]) -> None:
    """Play mono `samples` and wait for their end, or log why the device cannot be opened."""
    import miniaudio  # a launch does not need it

    stream = miniaudio.stream_raw_pcm_memory(samples.tobytes(), 1, samples.itemsize)
    try:
        with suppress_native_stderr():  # ALSA prints a line for each device that it probes
            device = miniaudio.PlaybackDevice(
                nchannels=1,
                sample_rate=SAMPLE_RATE_HZ,
                buffersize_msec=_BUFFER_DURATION_MS,
                app_name="gazedemo",
            )
        with device:
            device.start(stream)
            time.sleep(len(samples) / SAMPLE_RATE_HZ + _DRAIN_DURATION_S)
    except miniaudio.MiniaudioError as error:
        logger.info("the audio device cannot play: %s", error)
