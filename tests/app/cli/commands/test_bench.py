import numpy as np

from helpers.command_line import capture_output, run_headless, run_main
from helpers.samples import write_recording, write_video


def parse_means_ms(text):
    rows = (line.rsplit(maxsplit=2) for line in text.splitlines()[3:])
    return {label: float(mean_ms) for label, mean_ms, _ in rows}


def test_bench_times_every_stage(capfd):
    means_ms = parse_means_ms(capture_output(capfd, "bench", "--frames", 3))
    expected_labels = ["face", "eye crops", "networks", "screen point", "filter", "whole frame"]
    assert list(means_ms) == expected_labels
    assert min(means_ms["face"], means_ms["eye crops"], means_ms["networks"]) > 0


def test_bench_times_crop_recording(tmp_path, tracker, user, capfd):
    recording = write_recording(tmp_path / "recording", tracker, user, frames_per_fixation=0)
    text = capture_output(capfd, "bench", recording.directory, "--frames", 5)
    assert text.startswith("5 frames of 640×480")
    assert parse_means_ms(text)["face"] == 0
    assert parse_means_ms(text)["networks"] > 0


def test_bench_refuses_source_without_face(tmp_path, capfd):
    video_path = write_video(tmp_path / "clip.avi", [np.zeros((48, 64, 3), np.uint8)] * 5)
    assert run_main("bench", video_path) == 1
    assert "too few frames with a face: 0" in capfd.readouterr().err


def test_output_is_utf8_in_ascii_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "640×480" in run_headless("bench", "--frames", 3).stdout
