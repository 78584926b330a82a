import numpy as np

from gazecore import Frame, Tracker, calibrate
from gazecore.processing import Pipeline
from gazecore.recording import Recording, RecordingHeader, RecordingWriter
from helpers.room import place_in_room, scale_image
from helpers.samples import CALIBRATION_POINTS, SCREEN, to_pixels


def test_crop_recording_replays_a_zoom_as_it_was_live(tmp_path, tracker, user):
    stills = (place_in_room(user.render_frame(position)) for position in CALIBRATION_POINTS)
    profile = calibrate(map(tracker.observe, stills), to_pixels(CALIBRATION_POINTS), SCREEN)
    image = place_in_room(user.render_frame((0.2, 0.8)))
    images = [image] * 5 + [scale_image(image, 1.4)] * 5
    writer = RecordingWriter(tmp_path / "recording", RecordingHeader(SCREEN, False, "2027-01-01"))
    pipeline = Pipeline(Tracker(tracker.model), profile)
    live = [pipeline.process(Frame(index, index / 10, bgr)) for index, bgr in enumerate(images)]
    for sample in live:
        writer.add_sample(sample)

    pipeline = Pipeline(Tracker(tracker.model), profile)
    replayed = [*map(pipeline.process, Recording(writer.directory).frames())]
    assert replayed[-1].is_confident
    np.testing.assert_allclose(
        [(sample.point.x, sample.point.y, sample.point.sigma) for sample in replayed],
        [(sample.point.x, sample.point.y, sample.point.sigma) for sample in live],
        atol=0.5,
    )
    assert len([*(writer.directory / "backgrounds").iterdir()]) == 2
