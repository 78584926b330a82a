"""The readers, on published files where available, and on files of the documented layouts."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.io import loadmat, savemat

from gazecore.errors import DatasetError
from gazecore.estimation import MIRROR
from gazecore.geometry import compute_image_direction, normalise_vectors
from gazecore.recording import read_labelled_dataset
from gazetrain.data import load_subjects
from gazetrain.data.datasets.recordings import convert_observations
from gazetrain.recipe import DataConfig
from gazetrain.rendering.scene import compute_screen_point_mm
from helpers.samples import CALIBRATION_POINTS, write_recording

GRADIENT_PATCH = np.tile(np.linspace(0, 255, 60).astype(np.uint8), (36, 1))


def load_only_subject(path, **settings):
    (subject,) = load_subjects([path], DataConfig(**settings), path.parent)
    return subject


def compute_gradient_signs(crops):
    """Return 1 for each crop that is brighter on the right, and -1 for one brighter on the left."""
    return np.sign(crops[..., 38:].mean(axis=(1, 2)) - crops[..., :38].mean(axis=(1, 2))).tolist()


def project_eyes_px(subject_directory, eyes_mm):
    camera = loadmat(subject_directory / "Calibration/Camera.mat")
    intrinsics = (camera["cameraMatrix"], camera["distCoeffs"])
    return cv2.projectPoints(eyes_mm, np.zeros(3), np.zeros(3), *intrinsics)[0]


@pytest.fixture
def original_mpiigaze(tmp_path, shared_data):
    """The published annotations and camera, with black frames that mark each eye's centre."""
    source = shared_data / "mpiigaze/original_format/MPIIGaze"
    root = shutil.copytree(source, tmp_path / "MPIIGaze", copy_function=shutil.copyfile)
    day_directory = root / "Data/Original/p00/day01"
    day_directory.chmod(0o700)
    for number, annotation in enumerate(np.loadtxt(day_directory / "annotation.txt"), start=1):
        eyes_px = project_eyes_px(day_directory.parent, annotation[35:41].reshape(2, 3))
        image = np.zeros((720, 1280, 3), np.uint8)
        for centre in np.rint(16 * eyes_px[:, 0]).astype(int).tolist():
            cv2.circle(image, centre, 80, (255,) * 3, -1, cv2.LINE_AA, 4)
        cv2.imwrite(str(day_directory / f"{number:04d}.jpg"), image)
    return root


@pytest.fixture
def normalised_mpiigaze(tmp_path):
    """One subject with a day of three images and a day of one."""
    directory = tmp_path / "MPIIGaze/Data/Normalized/p03"
    directory.mkdir(parents=True)
    for day_name, count in (("day01", 3), ("day02", 1)):
        eye = {
            "image": np.tile(GRADIENT_PATCH, (count, 1, 1)),
            "gaze": np.tile([[0.6, 0, -0.8]], (count, 1)),
            "pose": np.tile([[0, np.pi / 6, 0]], (count, 1)),
        }
        image_names = np.array([f"{number:04d}.jpg" for number in range(count)], object)
        day = {"data": {"left": eye, "right": eye}, "filenames": image_names}
        savemat(directory / f"{day_name}.mat", day)
    return tmp_path / "MPIIGaze"


@pytest.fixture
def rt_gene(tmp_path):
    """One subject with two labelled frames, of which only one has patches."""
    subject_directory = tmp_path / "rt/s003_glasses"
    for side in ("left", "right"):
        directory = subject_directory / "original" / side
        directory.mkdir(parents=True)
        cv2.imwrite(str(directory / f"{side}_000123_rgb.png"), cv2.merge([GRADIENT_PATCH] * 3))
    lines = [f"{index}, [0.0, 0.1], [{np.pi / 4}, 0.0], 1.5e9\n" for index in (122, 123)]
    (subject_directory / "label_combined.txt").write_text("".join(lines))
    return tmp_path / "rt"


def test_original_mpiigaze_crops_are_centred(original_mpiigaze):
    subject = load_only_subject(original_mpiigaze)
    assert subject.name == "mpii p00"
    assert len(subject.samples) == 6
    for crop in subject.samples["crops"].reshape(-1, 52, 76):
        assert np.argwhere(crop > 128).mean(axis=0) == pytest.approx((25.5, 37.5), abs=0.7)


def test_original_mpiigaze_label_matches_published_label(original_mpiigaze, shared_data):
    published = np.load(shared_data / "mpiigaze/p00.npz")
    row = np.flatnonzero(published["source"] == "day01/0005.jpg")[0]
    eye_index = int(published["side"][row] == "left")
    x, y = load_only_subject(original_mpiigaze).samples["direction"][4, eye_index]
    angles_deg = np.degrees([np.arctan(x), np.arctan2(-y, np.hypot(1, x))])
    expected_deg = [published[f"gaze_unscaled_{name}_deg"][row] for name in ("yaw", "pitch")]
    assert angles_deg == pytest.approx(expected_deg, abs=0.5)


def test_evaluation_subset_selects_each_listed_frame_once(original_mpiigaze, shared_data):
    sources = np.load(shared_data / "mpiigaze/p00.npz")["source"]
    listed = {name for name in sources if "day01/0001.jpg" <= name <= "day01/0006.jpg"}
    assert len(load_only_subject(original_mpiigaze, evaluation_subset=True).samples) == len(listed)


def test_mpiifacegaze_joins_mpiigaze_subject_with_equal_labels(original_mpiigaze, tmp_path):
    directory = shutil.copytree(original_mpiigaze / "Data/Original/p00", tmp_path / "faces/p00")
    directory.chmod(0o700)
    annotation = np.loadtxt(directory / "day01/annotation.txt")[0]
    eyes_mm = annotation[35:41].reshape(2, 3)
    corners_px = (project_eyes_px(directory, eyes_mm) + [(-20, 0), (20, 0)]).ravel()
    mouth_px = np.zeros(4)
    face_mm = eyes_mm.mean(axis=0)
    values = np.r_[
        annotation[24:26], corners_px, mouth_px, annotation[29:35], face_mm, annotation[26:29]
    ]
    (directory / "p00.txt").write_text(f"day01/0001.jpg {' '.join(map(str, values))} left\n")
    (subject,) = load_subjects([directory.parent, original_mpiigaze], DataConfig(), tmp_path)
    assert len(subject.samples) == 7
    for name in ("direction", "head_turn"):
        assert subject.samples[name][0] == pytest.approx(subject.samples[name][1], abs=0.01)


def test_normalised_mpiigaze_mirrors_left_eye(normalised_mpiigaze):
    samples = load_only_subject(normalised_mpiigaze).samples
    assert len(samples) == 4
    assert compute_gradient_signs(samples["crops"][3]) == [1, -1]
    assert samples["direction"][3] == pytest.approx(np.array([[0.75, 0], [-0.75, 0]]))
    assert samples["head_turn"][3] == pytest.approx(np.array([[-0.5, 0], [0.5, 0]]))
    assert not samples.flags.writeable  # memory-mapped


def test_damaged_mpiigaze_day_is_named(normalised_mpiigaze):
    (normalised_mpiigaze / "Data/Normalized/p03/day02.mat").write_bytes(b"truncated")
    with pytest.raises(DatasetError, match=r"day02\.mat does not have the data set's format"):
        load_only_subject(normalised_mpiigaze)


def test_rt_gene_reads_yaw_first_and_skips_missing_patches(rt_gene):
    subject = load_only_subject(rt_gene)
    assert subject.name == "rt-gene s003"
    assert len(subject.samples) == 1
    assert compute_gradient_signs(subject.samples["crops"][0]) == [1, -1]
    assert subject.samples["direction"][0] == pytest.approx(np.array([[-1, 0], [1, 0]]))


def test_invalid_rt_gene_label_names_line(rt_gene):
    (rt_gene / "s003_glasses/label_combined.txt").write_text("123, 0.0\n")
    with pytest.raises(DatasetError, match="line 1: expected index"):
        load_only_subject(rt_gene)


def test_columbia_pairs_eyes_of_each_photograph(shared_data, tmp_path):
    subjects = load_subjects([shared_data / "columbia/eyes.npz"], DataConfig(), tmp_path)
    directions = np.concatenate([subject.samples["direction"] for subject in subjects]) * MIRROR
    assert len(subjects) == 32
    assert len(directions) > 3200
    assert np.array_equal(directions[:, 0], directions[:, 1])


def test_other_archive_error_lists_columbia_arrays(tmp_path):
    np.savez(tmp_path / "other.npz", images=np.zeros(3))
    with pytest.raises(DatasetError, match="gaze_yaw_deg"):
        load_only_subject(tmp_path / "other.npz")


def test_recording_targets_convert_to_true_directions(tmp_path, tracker, user):
    dataset = read_labelled_dataset(write_recording(tmp_path / "r", tracker, user).directory)
    screen = replace(dataset.screen, size_mm=(400, 225), camera_mm=(200, -10))
    samples = convert_observations(dataset.observe_frames(tracker), dataset.targets_px, screen)
    eyes_mm = np.array([[-31.5, 8, 430], [31.5, 8, 430]])  # of the simulated user
    targets_mm = [
        compute_screen_point_mm(np.array(position), np.array(screen.size_mm))
        for position in CALIBRATION_POINTS
    ]
    gaze = normalise_vectors(np.repeat(targets_mm, 3, axis=0)[:, None] - eyes_mm)
    expected = compute_image_direction(eyes_mm, gaze, np.array([0, 1.0, 0])) * MIRROR
    assert samples["direction"] == pytest.approx(expected, abs=0.07)
