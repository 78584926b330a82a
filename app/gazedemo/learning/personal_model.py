"""The files and the command line of a model that is fine-tuned to one saved profile."""

import hashlib
import json
import re
from importlib.util import find_spec
from pathlib import Path

from gazecore.estimation import Model
from gazecore.storage import get_data_directory, translate_write_errors

_NAME_LENGTH = 16  # hexadecimal digits
_STEP_PATTERN = re.compile(r"step (\d+) of (\d+)")
_ERROR_PREFIX = "gazedemo: error: "


def get_personal_model_path(person: str, camera_name: str, screen_name: str) -> Path:
    """Return the path of the model for this profile, which may not exist."""
    digest = hashlib.sha256(json.dumps([person, camera_name, screen_name]).encode()).hexdigest()
    return get_data_directory() / "models" / f"{digest[:_NAME_LENGTH]}.npz"


def has_train_extra() -> bool:
    """Return whether torch is installed. The command itself names any other missing package."""
    return find_spec("torch") is not None


def create_training_arguments(profile_path: Path, output_path: Path) -> list[str]:
    """Return the Python interpreter's arguments that fine-tune the shipped model."""
    command = ["-m", "gazedemo", "train", "--fine-tune"]
    return [*command, "--profile", str(profile_path), "-o", str(output_path)]


def parse_progress(output: str) -> float | None:
    """Return the completed fraction in the command's last progress line, or None without one."""
    matches = _STEP_PATTERN.findall(output)
    if not matches:
        return None
    step, step_count = map(int, matches[-1])
    return step / max(step_count, 1)


def parse_failure(output: str) -> str:
    """Return the last line of a failed command's `output`, without the program's prefix."""
    lines = output.strip().splitlines() or ["the process ended unexpectedly"]
    return lines[-1].removeprefix(_ERROR_PREFIX).rstrip(".")


def load_trained_model(output_path: Path, shipped_model: Model) -> Model | None:
    """Return the command's model, or None if it wrote the shipped one because that was better."""
    model = Model.load(output_path)
    return None if model.hash == shipped_model.hash else model


def install_model(output_path: Path, model_path: Path) -> None:
    """Move the command's output to `model_path` atomically. Raises `OutputError`."""
    with translate_write_errors(model_path):
        output_path.replace(model_path)


def delete_model(model_path: Path) -> None:
    """Delete the model at `model_path`, if there is one. Raises `OutputError`."""
    with translate_write_errors(model_path):
        model_path.unlink(missing_ok=True)
