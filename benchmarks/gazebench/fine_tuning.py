"""The gain of `train --fine-tune` on a profile of 900 MPIIFaceGaze samples, on later days."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from gazebench.arguments import create_parser
from gazebench.learning import PATCHES_HELP, learn_profile, load_people, score_profile
from gazecore.estimation import Model, create_observation, load_weights
from gazetrain.engine import RunDirectory, open_device
from gazetrain.tasks.fine_tune import tune_model
from gazetrain.tasks.personal_data import PersonalData

_SAMPLE_COUNT = 900


def _format_scores(scores: list[float]) -> str:
    return "{:.2f}°, {:.0%} and {:.0%} inside the circles".format(*scores)


def main() -> None:
    """Print each person's scores without and with fine-tuning, and then their means."""
    parser = create_parser(__doc__, mpiifacegaze=PATCHES_HELP)
    parser.add_argument("--people", type=int, nargs="+", help="indices (default: all)")
    arguments = parser.parse_args()
    model = Model.load(arguments.model)
    weights = load_weights(arguments.model)
    all_scores = []
    for earlier, later in load_people(arguments.mpiifacegaze, model, arguments.people):
        profile = learn_profile(earlier, _SAMPLE_COUNT, random_fraction=0)
        sources = [PersonalData.from_profile(profile, model)]
        with open_device(None, 1, 0, False) as context, tempfile.TemporaryDirectory() as directory:
            run_directory = RunDirectory(Path(directory), context)
            result = tune_model(sources, model, weights, None, 0, run_directory)
        before = score_profile(profile, later)
        after = before
        if not result.rejections:
            observations = [
                create_observation(result.model, frame.views) for frame in later.observations
            ]
            after = score_profile(profile, replace(later, observations=observations))
        print(_format_scores(before), "→", _format_scores(after), *result.rejections, flush=True)
        all_scores.append((before, after))
    before, after = np.mean(all_scores, axis=0).tolist()
    print("mean:", _format_scores(before), "→", _format_scores(after))
