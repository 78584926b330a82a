import numpy as np
import pytest

from gazecore import GazePoint
from gazecore.estimation import Model, create_observation, load_weights, normalise_eyes
from gazecore.sources import add_noise, add_sunglasses, occlude_eye, read_image
from helpers.samples import STORED_DIRECTORY

STORED_MODEL_PATH = STORED_DIRECTORY / "1" / "model.npz"
STORED_MODEL_HASH = "156554cae4d592d1b71579d41bdc030c52b263c83bc25a60b9551b008035f1b0"
IMPAIRMENTS = {
    "sunglasses": add_sunglasses,
    "occlusion": lambda image, eyes_px: occlude_eye(occlude_eye(image, eyes_px, 0), eyes_px, 1),
    "darkness": lambda image, _: add_noise(image // 64, 3.0, np.random.default_rng(0)),
}


def test_stored_model_keeps_its_hash():
    assert Model.load(STORED_MODEL_PATH).hash == STORED_MODEL_HASH


def test_saved_model_has_stored_keys_and_hash(tmp_path):
    path = tmp_path / "model.npz"
    Model.load(STORED_MODEL_PATH).save(path, load_weights(STORED_MODEL_PATH))
    with np.load(path) as saved, np.load(STORED_MODEL_PATH) as stored:
        assert saved.files == stored.files
    assert Model.load(path).hash == STORED_MODEL_HASH


@pytest.mark.parametrize("impairment", IMPAIRMENTS)
def test_real_face_with_hidden_eyes_fails_gate(tracker, shared_data, impairment):
    """The crops use the clean image's landmarks, so that every image reaches the networks."""
    clean_observations = []
    impaired_observations = []
    for path in sorted((shared_data / "london").glob("*.jpg"))[::5]:
        image = read_image(path)
        face = tracker.face_tracker.detect_face(image, upside_down=False)
        impaired = IMPAIRMENTS[impairment](image, face.eyes_px[:, :2])
        clean_observations.append(create_observation(tracker.model, normalise_eyes(image, face)))
        impaired_observations.append(
            create_observation(tracker.model, normalise_eyes(impaired, face))
        )
    assert not any(passes_gate(observation.sigma) for observation in impaired_observations)
    assert compute_best_eye_pass_rate(clean_observations) > 0.9
    assert compute_best_eye_pass_rate(impaired_observations) < 0.2


def passes_gate(angular_sigma):
    return GazePoint(0, 0, angular_sigma, distance_px=1).is_confident()


def compute_best_eye_pass_rate(observations):
    """Use the lower σ̂ of the two eyes, without the error that a missing calibration adds."""
    sigmas = [observation.network_output.sigma.min() for observation in observations]
    return np.mean([passes_gate(sigma) for sigma in sigmas])
