"""Reads the webcam grid: real stills of people who fixate 16 targets, in several sessions."""

from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from gazebench.arguments import GRID_HELP
from gazecore import Observation, Profile, Tracker, calibrate
from gazecore.recording import TARGETS_FILE_NAME, LabelledDataset, read_labelled_dataset


@dataclass(frozen=True)
class GridSession:
    """One person's stills from one session, and the observation of each."""

    person: str
    dataset: LabelledDataset
    observations: list[Observation | None]

    def fit_profile(self, held_out_index: int | None = None) -> Profile:
        """Calibrate on all stills except the one at `held_out_index`."""
        observations = list(self.observations)
        if held_out_index is not None:
            observations[held_out_index] = None
        return calibrate(observations, self.dataset.targets_px, self.dataset.screen)


def observe_grid(grid_directory: Path, tracker: Tracker) -> list[GridSession]:
    """Return every session under `grid_directory`, in natural order of their paths."""
    sessions = []
    for table_path in natsorted(grid_directory.glob(f"*/*/{TARGETS_FILE_NAME}"), key=str):
        dataset = read_labelled_dataset(table_path.parent)
        sessions.append(
            GridSession(table_path.parents[1].name, dataset, dataset.observe_frames(tracker))
        )
    if not sessions:
        raise SystemExit(f"{grid_directory} is not {GRID_HELP}")
    return sessions
