from fractions import Fraction

import av
import numpy as np
import pytest

from gazecore import SourceError, open_source
from helpers.samples import write_video

FPS = 25
FRAME_COUNT = 50
SAMPLE_RATE_HZ = 48000
# Each case is a file name, a video codec, an audio codec and the muxer's options.
# In these containers, size fields reveal truncation.
SIZED_CONTAINERS = {
    "webm": ("clip.webm", "libvpx", "libopus", {}),
    "live_webm": ("clip.webm", "libvpx", "libopus", {"live": "1"}),
    "mkv": ("clip.mkv", "libx264", "aac", {}),
    "mp4": ("clip.mp4", "mpeg4", "aac", {"movflags": "faststart"}),
    "fragmented_mp4": ("clip.mp4", "libx264", "aac", {"movflags": "frag_keyframe+empty_moov"}),
    "avi": ("clip.avi", "mpeg4", "mp2", {}),
    "flv": ("clip.flv", "flv", "aac", {}),
    "wmv": ("clip.wmv", "wmv2", "mp2", {}),
}
CONTAINERS = SIZED_CONTAINERS | {
    "ts": ("clip.ts", "libx264", "aac", {}),
    "mpg": ("clip.mpg", "mpeg2video", "mp2", {}),
    "ogv": ("clip.ogv", "libvpx", "libopus", {}),
}


def encode_clip(directory, container_name, start_s=0, audio_duration_s=0):
    file_name, video_codec, audio_codec, options = CONTAINERS[container_name]
    rng = np.random.default_rng(0)
    with av.open(directory / file_name, "w", options=options) as container:
        video = container.add_stream(video_codec, FPS, width=64, height=48)
        if audio_duration_s:
            audio = container.add_stream(audio_codec, SAMPLE_RATE_HZ, layout="mono")
            samples = np.zeros((1, SAMPLE_RATE_HZ * audio_duration_s), np.float32)
            silence = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            silence.sample_rate = SAMPLE_RATE_HZ
            silence.pts = 0
            container.mux(audio.encode(silence) + audio.encode())
        for index in range(FRAME_COUNT):
            frame = av.VideoFrame.from_ndarray(rng.integers(0, 255, (48, 64, 3), np.uint8), "bgr24")
            frame.time_base = Fraction(1, FPS)
            frame.pts = start_s * FPS + index
            container.mux(video.encode(frame))
        container.mux(video.encode())
    return directory / file_name


def read_frames(path):
    return list(open_source(path).frames())


@pytest.mark.parametrize("container_name", CONTAINERS)
@pytest.mark.parametrize(("start_s", "audio_duration_s"), [(0, 0), (0, 5), (5, 0), (1, 6)])
def test_intact_video_is_read_completely(tmp_path, container_name, start_s, audio_duration_s):
    path = encode_clip(tmp_path, container_name, start_s, audio_duration_s)
    assert len(read_frames(path)) == FRAME_COUNT


def test_video_is_read_after_long_audio_only_interval(tmp_path):
    path = encode_clip(tmp_path, "webm", start_s=200, audio_duration_s=200)
    assert len(read_frames(path)) == FRAME_COUNT


def test_mp4_trimmed_by_edit_list_is_intact(tmp_path):
    assert len(read_frames(encode_clip(tmp_path, "mp4", start_s=-1))) == FRAME_COUNT - FPS


@pytest.mark.parametrize("container_name", SIZED_CONTAINERS)
@pytest.mark.parametrize("audio_duration_s", [0, 5])
def test_truncated_video_is_reported(tmp_path, container_name, audio_duration_s):
    path = encode_clip(tmp_path, container_name, audio_duration_s=audio_duration_s)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(SourceError, match="is damaged"):
        read_frames(path)


@pytest.mark.parametrize("container_name", ["webm", "mkv", "mp4", "avi", "flv", "wmv"])
def test_video_that_ends_in_zeros_is_reported(tmp_path, container_name):
    path = encode_clip(tmp_path, container_name)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(SourceError, match="damaged: it stops at"):
        read_frames(path)


@pytest.mark.parametrize("container_name", ["mkv", "mp4"])
def test_any_prefix_of_header_raises_source_error(tmp_path, container_name):
    path = encode_clip(tmp_path, container_name)
    data = path.read_bytes()
    for length in range(0, 1000, 13):
        path.write_bytes(data[:length])
        with pytest.raises(SourceError, match="is damaged"):
            read_frames(path)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
@pytest.mark.parametrize("angle_deg", [0, 90, 180, 270])
@pytest.mark.parametrize("is_flipped", [False, True])
def test_display_matrix_is_applied(tmp_path, suffix, angle_deg, is_flipped):
    image = np.zeros((48, 64, 3), np.uint8)
    image[:16, :16] = 255
    image[:16, -16:] = 128
    path = tmp_path / f"clip{suffix}"
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", FPS, width=64, height=48)
        stream.set_display_rotation(angle_deg, hflip=is_flipped)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")) + stream.encode())
    expected = np.rot90(image, angle_deg // 90)
    if is_flipped:
        expected = np.fliplr(expected)
    (frame,) = read_frames(path)
    assert np.abs(frame.image_bgr - expected.astype(int)).mean() < 4


def test_constant_rate_timestamps(tmp_path):
    path = write_video(tmp_path / "clip.avi", [np.zeros((48, 64, 3), np.uint8)] * 60, fps=60)
    assert [frame.t_s for frame in read_frames(path)] == pytest.approx(np.arange(60) / 60)


def test_variable_rate_timestamps(tmp_path):
    times_ms = [0, 30, 60, 500, 530, 1500, 1530, 1560]
    with av.open(tmp_path / "clip.mp4", "w") as container:
        stream = container.add_stream("mpeg4", 1000, width=64, height=48)
        for time_ms in times_ms:
            frame = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8), "bgr24")
            frame.pts = time_ms
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    frames = read_frames(tmp_path / "clip.mp4")
    assert [1000 * frame.t_s for frame in frames] == pytest.approx(times_ms)


def test_non_unicode_file_name_raises_source_error(tmp_path):
    try:
        path = encode_clip(tmp_path, "avi").rename(tmp_path / "M\udcfcller.avi")
    except OSError, UnicodeError:
        pytest.skip("this file system accepts only Unicode names")
    with pytest.raises(SourceError, match="rename it"):
        read_frames(path)
