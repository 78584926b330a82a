import numpy as np

from gazecore import Dwell, Tracker
from gazecore.processing import Pipeline
from gazetrain.rendering import HeadMesh, Renderer, load_head_model
from gazetrain.simulation import RenderedUser, calibrate_user, simulate_clicks


def test_calibrated_user_clicks_only_intended_targets(head_model_path):
    mesh = HeadMesh(load_head_model(head_model_path), whole_head=True)
    user = RenderedUser(Renderer(mesh), seed=1)
    with Tracker() as tracker:
        pipeline = Pipeline(tracker, calibrate_user(user, tracker))
        user.start_disturbances()
        counts = simulate_clicks(user, pipeline, Dwell(), 15, (4, 3), np.random.default_rng(0))
    assert counts.correct.total() >= 4
    assert counts.incorrect.total() == 0
