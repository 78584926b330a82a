import numpy as np

from gazecore import Frame, Sample, open_source
from gazecore.recording import RecordingHeader, RecordingWriter
from helpers.samples import SCREEN


def test_size_is_that_of_image():
    assert Frame(0, 0.0, np.zeros((48, 64, 3), np.uint8)).size_px == (64, 48)


def test_crop_recording_frame_without_face_has_camera_size(tmp_path, tracker, user):
    image = user.render_frame((0.5, 0.5))
    writer = RecordingWriter(tmp_path / "recording", RecordingHeader(SCREEN, False, "2027-01-01"))
    for index, observation in enumerate([None, tracker.observe(image), None]):
        writer.add_sample(Sample(Frame(index, index / 30, image), observation), None)
    sizes_px = [frame.size_px for frame in open_source(tmp_path / "recording").frames()]
    assert sizes_px == [(640, 480)] * 3
