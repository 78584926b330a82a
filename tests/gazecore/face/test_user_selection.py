"""Which face is tracked when bystanders or portraits are in view."""

from itertools import groupby, islice

import cv2
import numpy as np
import pytest

from gazecore import open_source
from gazecore.sources import add_noise, read_image

FPS = 5
# A face is the x of its centre in the frame, and its scale.
USER = (280, 1.0)
LARGE_FACE = (700, 1.2)
GAZE_POSITIONS = np.random.default_rng(0).random((50, 2))


def paste_image(frame, image, x_px, scale):
    resized = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    height_px, width_px = resized.shape[:2]
    top = (len(frame) - height_px) // 2
    left = x_px - width_px // 2
    frame[top : top + height_px, left : left + width_px] = resized


@pytest.fixture
def render_scene(user):
    """A function that renders noisy frames; only `live_faces` move their eyes."""
    rng = np.random.default_rng(0)

    def render_scene(duration_s, static_faces=(), live_faces=()):
        frames = []
        for index in range(round(duration_s * FPS)):
            frame = np.full((540, 960, 3), 110, np.uint8)
            for face in (*static_faces, *live_faces):
                position = GAZE_POSITIONS[index // 2] if face in live_faces else (0.5, 0.5)
                paste_image(frame, user.render_frame(position)[60:440, 200:440], *face)
            frames.append(add_noise(frame, 2.0, rng))
        return frames

    return render_scene


def get_x_px(observation):
    return observation and observation.views.eyes_px[:, 0].mean()


def get_face_positions(observations):
    """Return each tracked face's x, rounded to a multiple of 70 pixels."""
    return [x_px and round(x_px / 70) * 70 for x_px in map(get_x_px, observations)]


@pytest.mark.parametrize("bystander", [(700, 1.4), (560, 1.0), (770, 0.8)])
def test_bystander_does_not_replace_absent_user(track_video, render_scene, bystander):
    frames = render_scene(2, [USER]) + render_scene(2, [USER, bystander])
    frames += render_scene(6, [bystander]) + render_scene(2, [USER, bystander])
    assert get_face_positions(track_video(frames, FPS)) == [280] * 20 + [None] * 30 + [280] * 10


def test_bystander_does_not_replace_user_after_both_were_lost(track_video, render_scene):
    frames = render_scene(2, [USER]) + render_scene(2, [USER, LARGE_FACE]) + render_scene(6)
    frames += render_scene(2, [LARGE_FACE]) + render_scene(2, [USER, LARGE_FACE])
    assert get_face_positions(track_video(frames, FPS)) == [280] * 20 + [None] * 40 + [280] * 10


def test_user_is_detected_again_at_another_position(track_video, render_scene):
    frames = render_scene(2, [USER]) + render_scene(2) + render_scene(2, [LARGE_FACE])
    assert get_face_positions(track_video(frames, FPS))[-1] == 700


@pytest.mark.parametrize(
    ("portraits", "person"),
    [
        ([LARGE_FACE], USER),
        ([(770, 0.8)], (280, 1.4)),
        ([(700, 1.4)], (140, 0.5)),
        ([(140, 1.0), (560, 0.9), (840, 0.9)], (350, 0.8)),
    ],
    ids=["large portrait", "small portrait", "small person", "three portraits"],
)
def test_live_face_replaces_portrait(track_video, render_scene, portraits, person):
    frames = render_scene(4, portraits) + render_scene(5, portraits, [person])
    positions = get_face_positions(track_video(frames, FPS))
    assert positions[4 * FPS - 1] in [x_px for x_px, _ in portraits]
    assert set(positions[7 * FPS :]) == {person[0]}


def test_live_face_replaces_portrait_that_becomes_occluded(track_video, render_scene):
    frames = render_scene(4, [LARGE_FACE]) + render_scene(1.4, [LARGE_FACE, USER])
    frames += render_scene(4, live_faces=[USER])
    assert get_face_positions(track_video(frames, FPS))[-1] == 280


def test_live_bystander_does_not_replace_motionless_user(track_video, render_scene):
    frames = render_scene(2, live_faces=[USER]) + render_scene(15, [USER], [LARGE_FACE])
    frames += render_scene(3, live_faces=[LARGE_FACE])
    assert get_face_positions(track_video(frames, FPS)) == [280] * 85 + [None] * 15


def test_camera_shake_does_not_make_portrait_live(track_video, render_scene):
    frames = render_scene(1, [USER]) + render_scene(11, [USER, LARGE_FACE])
    for index in range(6 * FPS, 8 * FPS):
        frames[index] = np.roll(frames[index], index % 3, axis=1)
    assert set(get_face_positions(track_video(frames, FPS))) == {280}


@pytest.mark.parametrize(("is_portrait", "expected_x_px"), [(True, 280), (False, 700)])
def test_reset_selects_largest_face_except_portrait(
    video_tracker, track_video, render_scene, is_portrait, expected_x_px
):
    faces = ([LARGE_FACE], [USER]) if is_portrait else ([], [USER, LARGE_FACE])
    frames = render_scene(1, live_faces=[USER]) + render_scene(8, *faces)
    assert get_face_positions(track_video(frames, FPS))[-1] == 280
    video_tracker.face_tracker.reset_user()
    assert get_face_positions([video_tracker.observe(frames[-1], 9.0)]) == [expected_x_px]


def read_clip(path, frame_count=None, stride=1):
    frames = islice(open_source(path).frames(), 0, frame_count, stride)
    return [frame.image_bgr for frame in frames]


@pytest.mark.parametrize(
    ("portrait_name", "portrait_scale", "clip_name"),
    [("001.jpg", 0.6, "cap12.mp4"), ("004.jpg", 1.0, "cap13.mp4")],
)
def test_real_person_replaces_real_portrait(
    track_video, shared_data, portrait_name, portrait_scale, clip_name
):
    rng = np.random.default_rng(0)
    background = np.full((540, 960, 3), 110, np.uint8)
    portrait = read_image(shared_data / "london" / portrait_name)[:, 140:500]
    paste_image(background, portrait, 740, portrait_scale)
    frames = [background] * 4 * FPS
    for image in read_clip(shared_data / "clips" / clip_name, 200, stride=5):
        frames.append(background.copy())
        paste_image(frames[-1], image, 260, 1.2)
    observations = track_video([add_noise(frame, 3.0, rng) for frame in frames], FPS)
    is_portrait = [get_x_px(observation) > 520 for observation in observations]
    assert [value for value, _ in groupby(is_portrait)] == [True, False]
    assert is_portrait.index(False) < 8 * FPS


def test_one_of_two_real_people_is_tracked_throughout(track_video, shared_data):
    observations = track_video(read_clip(shared_data / "clips" / "two_faces.gif"), fps=12)
    assert len({get_x_px(observation) > 240 for observation in observations}) == 1


def test_bystander_does_not_replace_user_during_orientation_change(track_video, shared_data):
    images = read_clip(shared_data / "clips" / "two_faces.gif")
    for image in images[:6]:
        image[:, 240:] = 128
    observations = track_video([image[::-1, ::-1] for image in images], fps=12)
    assert observations[-1] is not None
    assert min(map(get_x_px, filter(None, observations))) > 240
