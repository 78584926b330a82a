"""`gazedemo render`, `train` and `experiment`, which need the `train` extra.

Each handler imports `gazetrain` after it has checked its dependencies and options.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, override

from gazecore.calibration import Profile, find_profile
from gazecore.errors import ConfigError, MissingDependencyError
from gazecore.storage import make_directory
from gazedemo.cli.output_paths import check_output

if TYPE_CHECKING:
    from gazetrain.engine import RunDirectory
    from gazetrain.recipe import Recipe

_EXPERIMENT_PRESETS = {
    "designs": "thesis",
    "ensemble": "thesis",
    "ablation": "gazehell",
    "search": "gazehell",
    "fine-tuning": "pretrained",
}
_RENDERING_MODULES = ("moderngl", "scipy", "pydantic")
_TRAINING_MODULES = ("torch", "torchvision", "onnx", "scipy", "tensorboard", "pydantic", "tomli_w")
_EXPERIMENT_MODULES = (*_TRAINING_MODULES, "optuna", "jinja2")


@dataclass(frozen=True)
class RenderOptions:
    """The options of `gazedemo render`."""

    head_model: Path
    output: Path
    people: int
    frames: int
    workers: int
    seed: int
    demo_frames: bool


@dataclass(frozen=True)
class _TrainingOptions:
    """The options that `train` and `experiment` share."""

    data: list[Path]
    output: Path
    force: bool
    config: str | None
    quick: bool
    steps: int | None
    seed: int | None
    device: str | None
    threads: int
    workers: int | None
    bfloat16: bool


@dataclass(frozen=True)
class TrainOptions(_TrainingOptions):
    """The options of `gazedemo train`."""

    fine_tune: bool
    profile: str | None
    model: Path | None


@dataclass(frozen=True)
class ExperimentOptions(_TrainingOptions):
    """The options of `gazedemo experiment`."""

    name: str


def run_render(options: RenderOptions) -> None:
    """Render a data set, or the demo's frames, into `options.output`."""
    _require_modules(_RENDERING_MODULES)
    from gazetrain.rendering import RenderSettings, render_dataset, render_demo_frames

    if options.demo_frames:
        render_demo_frames(options.head_model, options.output)
        return
    settings = RenderSettings(options.seed, options.frames)
    with _print_progress():
        render_dataset(
            options.head_model, options.output, options.people, settings, options.workers
        )


def run_train(options: TrainOptions) -> None:
    """Train or fine-tune a model, and write it to `options.output`."""
    _require_modules(_TRAINING_MODULES)
    output = options.output
    profile_path = None if options.profile is None else find_profile(options.profile)
    check_output(output, [*options.data, profile_path], options.force)
    if profile_path and not options.fine_tune:
        raise ConfigError("--profile needs --fine-tune")
    if not (options.data or profile_path):
        raise ConfigError("give --data, or --fine-tune with --profile")
    profile = Profile.load(profile_path) if profile_path else None
    if options.fine_tune and options.config:
        raise ConfigError("--fine-tune keeps the model's own recipe, so it takes no --config")
    if options.model and not options.fine_tune:
        raise ConfigError("--model needs --fine-tune: other training starts from random weights")
    recipe = _load_recipe(options, "compact")
    from gazetrain.data import load_subjects
    from gazetrain.tasks import fine_tune_model, train_model

    with _open_run(options, output.with_name(f"{output.name}.run")) as run_directory:
        if options.fine_tune:
            step_count = recipe.prediction.steps if options.steps or options.quick else None
            fine_tune_model(
                options.data, profile, options.model, step_count, recipe.seed, run_directory, output
            )
        else:
            subjects = load_subjects(options.data, recipe.data, output.parent)
            train_model(subjects, recipe, run_directory, output)


def run_experiment(options: ExperimentOptions) -> None:
    """Run the experiment `options.name`, and write its report into `options.output`."""
    _require_modules(_EXPERIMENT_MODULES)
    if not options.data:
        raise ConfigError("an experiment needs --data")
    recipe = _load_recipe(options, _EXPERIMENT_PRESETS[options.name])
    from gazetrain.data import load_subjects
    from gazetrain.experiments import (
        EXPERIMENTS,
        REPORT_FILE_NAME,
        RESULTS_FILE_NAME,
        ExperimentContext,
        is_report_of_experiment,
    )

    directory = options.output
    make_directory(directory)
    report_path = directory / REPORT_FILE_NAME
    may_replace = options.force or is_report_of_experiment(report_path, options.name)
    for path in (report_path, directory / RESULTS_FILE_NAME):
        check_output(path, [], may_replace)
    subjects = load_subjects(options.data, recipe.data, directory)
    with _open_run(options, directory) as run_directory:
        report = EXPERIMENTS[options.name](ExperimentContext(subjects, recipe, run_directory))
        if run_directory.device_context.is_main_process:
            report.save(directory, options.name)
            print(f"wrote {report_path}", flush=True)


def _require_modules(module_names: tuple[str, ...]) -> None:
    for name in module_names:
        if find_spec(name) is None:
            raise MissingDependencyError(f'{name} is not installed: pip install "gazedemo[train]"')


def _load_recipe(options: _TrainingOptions, default_preset: str) -> Recipe:
    from gazetrain.recipe import create_quick_recipe
    from gazetrain.recipe_file import load_recipe

    recipe = load_recipe(options.config or default_preset)
    if options.quick:
        recipe = create_quick_recipe(recipe)
    if options.steps:
        recipe = replace(recipe, prediction=replace(recipe.prediction, steps=options.steps))
    if options.seed is not None:
        recipe = replace(recipe, seed=options.seed)
    return recipe


@contextmanager
def _open_run(options: _TrainingOptions, path: Path) -> Iterator[RunDirectory]:
    """Open the device, and yield the run directory `path`. Only the main process prints."""
    from gazetrain.engine import RunDirectory, open_device

    with ExitStack() as stack:
        context = stack.enter_context(
            open_device(options.device, options.threads, options.workers, options.bfloat16)
        )
        if context.is_main_process:
            stack.enter_context(_print_progress())
        yield RunDirectory(path, context)


class _StdoutHandler(logging.Handler):
    """Prints each message. Unlike `StreamHandler`, it lets a closed pipe end the command."""

    @override
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), flush=True)


@contextmanager
def _print_progress() -> Iterator[None]:
    """Copy the INFO records of `gazetrain`, which are its progress lines, to standard output."""
    handler = _StdoutHandler(logging.INFO)
    package_logger = logging.getLogger("gazetrain")
    package_logger.addHandler(handler)
    try:
        yield
    finally:
        package_logger.removeHandler(handler)
