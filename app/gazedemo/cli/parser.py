"""The options of every command. This module must not import NumPy or `gazecore`."""

import math
import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from gazedemo.cli.argument_types import NumberParser, PrintVersion, StoreTuple, create_number_parser

# Copies of values in `gazecore`, which is slow to import. A test keeps them equal.
DEFAULT_THRESHOLD_DEG = 5.65
MAX_THRESHOLD_DEG = 15.79
OPENGAZE_HOST = "127.0.0.1"
OPENGAZE_PORT = 4242
OPTIKEY_PORT = 6666
EYE_CHOICES = ("both", "right", "left")

_MAX_PORT = 65535
_SOURCE_HELP = "a camera index, a video file, a recording or a directory of stills"


def parse_arguments(argv: Sequence[str] | None = None) -> Namespace:
    """Parse `argv`, or exit with status 2. The result's `handler` is `module:function`."""
    parser = _create_parser()
    arguments = parser.parse_args(argv)
    if arguments.command and (arguments.demo or arguments.window_source or arguments.desktop):
        parser.error(f"give the options of {arguments.command} after its name")
    return arguments


def _create_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="gazedemo",
        description="A webcam gaze tracker that knows when it is wrong. "
        "Without a command, it opens the window.",
    )
    parser.add_argument("--version", action=PrintVersion, nargs=0, help="show the version and exit")
    _add_window_options(parser)
    _add_verbose_option(parser)
    parser.set_defaults(handler="window:run", profile=None, model=None, verbose=False)
    subparsers = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")
    for name, handler, add_options, summary in (
        ("calibrate", "calibrate:run", _add_calibrate_options, "fit a profile to labelled frames"),
        ("evaluate", "evaluate:run", _add_evaluate_options, "measure accuracy, and score sigma"),
        ("track", "track:run", _add_track_options, "write a CSV row for each frame of a source"),
        ("serve", "serve:run", _add_serve_options, "send gaze to other programs"),
        ("export", "export:run", _add_export_options, "write gaze as BIDS, CSV or Parquet"),
        (
            "doctor",
            "doctor:run",
            _add_doctor_options,
            "check the cameras, display, models and speech",
        ),
        ("bench", "bench:run", _add_bench_options, "time each stage of a frame"),
        (
            "render",
            "training:run_render",
            _add_render_options,
            "render a labelled synthetic data set",
        ),
        ("train", "training:run_train", _add_train_options, "train or fine-tune a model"),
        (
            "experiment",
            "training:run_experiment",
            _add_experiment_options,
            "run a paper's experiment",
        ),
    ):
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(handler=handler)
        add_options(subparser)
        _add_verbose_option(subparser)
    return parser


def _add_window_options(parser: ArgumentParser) -> None:
    sources = parser.add_mutually_exclusive_group()
    sources.add_argument("--demo", action="store_true", help="a simulated user; needs no camera")
    sources.add_argument(
        "--source", dest="window_source", metavar="SOURCE", help=f"{_SOURCE_HELP} (default: 0)"
    )
    _add_flag(parser, "--desktop", "control the system pointer, once calibrated")
    _add_profile_option(parser)
    _add_model_option(parser)


def _add_calibrate_options(parser: ArgumentParser) -> None:
    _add_output_options(parser, "PROFILE", "the profile file to write")
    _add_labelled_input_options(parser, "both")


def _add_evaluate_options(parser: ArgumentParser) -> None:
    parser.epilog = "Without --profile, each target is tested by a calibration on the others."
    _add_profile_option(parser)
    _add_output_options(parser, "DIR", "a directory for report.json and plots.png", required=False)
    _add_flag(parser, "--json", "print JSON instead of the table")
    _add_labelled_input_options(parser, "the profile's, or both")


def _add_labelled_input_options(parser: ArgumentParser, default_eyes_help: str) -> None:
    parser.add_argument(
        "directories",
        nargs="+",
        type=Path,
        metavar="DIR",
        help="a recording, or stills with a targets.csv",
    )
    _add_screen_mm_option(parser)
    _add_pair_option(
        parser,
        "--camera-mm",
        ("X", "Y"),
        create_number_parser(float),
        "the camera's offset right of and below the screen's top left corner (default: fitted)",
    )
    parser.add_argument(
        "--field-of-view",
        type=create_number_parser(float),
        metavar="DEGREES",
        help="the camera's diagonal field of view (default: 70)",
    )
    parser.add_argument(
        "--eyes",
        choices=EYE_CHOICES,
        help=f"the person's eyes that determine the gaze point (default: {default_eyes_help})",
    )
    _add_model_option(parser)


def _add_track_options(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help=_SOURCE_HELP)
    _add_profile_option(parser)
    _add_output_options(parser, "CSV", "the file to write (default: stdout)", required=False)
    parser.add_argument("--overlay", type=Path, metavar="MP4", help="a video with the gaze rays")
    _add_model_option(parser)


def _add_serve_options(parser: ArgumentParser) -> None:
    sources = parser.add_mutually_exclusive_group()
    sources.add_argument("--source", default="0", help=f"{_SOURCE_HELP} (default: 0)")
    sources.add_argument("--demo", dest="simulated", action="store_true", help="a simulated user")
    _add_profile_option(parser)
    _add_flag(parser, "--opengaze", "the Open Gaze API, for PsychoPy and PyGaze")
    _add_flag(parser, "--optikey", "OptiKey's GazeTracker source")
    _add_flag(parser, "--lsl", "Lab Streaming Layer, which is visible on the local network")
    parser.add_argument(
        "--host",
        default=OPENGAZE_HOST,
        help="the Open Gaze address; others can then connect without a password "
        "(default: loopback)",
    )
    _add_integer_option(parser, "--opengaze-port", OPENGAZE_PORT, "TCP", 0, _MAX_PORT)
    _add_integer_option(parser, "--optikey-port", OPTIKEY_PORT, "UDP", 1, _MAX_PORT)
    parser.add_argument(
        "--threshold",
        type=create_number_parser(float, 0, MAX_THRESHOLD_DEG),
        default=DEFAULT_THRESHOLD_DEG,
        metavar="DEGREES",
        help=f"the largest expected error of a confident point, up to {MAX_THRESHOLD_DEG} "
        "(default: %(default)s)",
    )
    parser.add_argument(
        "--record", type=Path, metavar="DIR", help="a new directory for eye crops and markers"
    )
    parser.add_argument(
        "--save-profile", type=Path, metavar="PATH", help="the file for a client's calibration"
    )
    _add_force_option(parser)
    _add_pair_option(
        parser,
        "--screen-px",
        ("WIDTH", "HEIGHT"),
        create_number_parser(int, 16),
        "required without a profile",
    )
    _add_pair_option(
        parser,
        "--screen-origin",
        ("X", "Y"),
        create_number_parser(int),
        "the screen's top left corner on the desktop, for OptiKey (default: the profile's)",
    )
    _add_model_option(parser)


def _add_export_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        type=Path,
        metavar="SOURCE",
        help="a recording, or a table from `gazedemo track --profile`",
    )
    _add_output_options(parser, "PATH", "a .csv or .parquet file, or a BIDS directory")
    parser.add_argument(
        "--format", choices=("bids", "csv", "parquet"), help="default: by the file extension"
    )
    parser.add_argument("--subject", help="the BIDS label (default: the participant, or 01)")
    parser.add_argument("--task", default="gaze", help="the BIDS label (default: gaze)")
    _add_screen_mm_option(parser)
    _add_profile_option(parser)
    _add_model_option(parser)


def _add_doctor_options(parser: ArgumentParser) -> None:
    _add_flag(parser, "--add-to-menu", "write a desktop entry, on Linux")
    _add_flag(parser, "--report", "add versions and the end of the log, for a bug report")
    _add_model_option(parser)


def _add_bench_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="SOURCE", help=f"{_SOURCE_HELP} (default: the simulated user)"
    )
    _add_integer_option(parser, "--frames", 300, "frames to time")
    _add_model_option(parser)


def _add_render_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--head-model",
        required=True,
        type=Path,
        metavar="PATH",
        help="a clone of https://github.com/ICT-VGL/ICT-FaceKit, or a packed .npz file",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="DIR",
        help="the output directory; an interrupted run resumes",
    )
    _add_integer_option(parser, "--people", 8000, "rounded up to a multiple of 20")
    parser.add_argument("--quick", dest="people", action="store_const", const=40, help="40 people")
    _add_integer_option(parser, "--frames", 24, "frames of each person")
    _add_integer_option(parser, "--workers", os.cpu_count() or 1, "worker processes")
    _add_integer_option(parser, "--seed", 0, "the random seed of the people", minimum=0)
    _add_flag(parser, "--demo-frames", "render the simulated user instead")


def _add_train_options(parser: ArgumentParser) -> None:
    _add_output_options(parser, "MODEL", "the model file to write; an interrupted run resumes")
    _add_flag(parser, "--fine-tune", "adapt the shipped model, or --model, to --profile and --data")
    _add_profile_option(parser)
    _add_model_option(parser)
    _add_training_options(parser)


def _add_experiment_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name", choices=("designs", "ensemble", "ablation", "search", "fine-tuning")
    )
    _add_output_options(parser, "DIR", "the directory for report.html; an interrupted run resumes")
    _add_training_options(parser)


def _add_training_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--data",
        default=[],
        nargs="+",
        type=Path,
        metavar="PATH",
        help="renders, recordings, labelled stills, MPIIGaze, MPIIFaceGaze or RT-GENE",
    )
    parser.add_argument(
        "--config",
        "--preset",
        metavar="RECIPE",
        help="a TOML file, or compact, pretrained, thesis, thesis-small, vit, gazehell or "
        "gazehell-small",
    )
    _add_flag(parser, "--quick", "a short run that ends in minutes")
    _add_integer_option(parser, "--steps", None, "prediction network steps (default: the recipe's)")
    _add_integer_option(parser, "--seed", None, "seeds the initial weights and batches", 0, 10**9)
    parser.add_argument("--device", choices=("cpu", "cuda", "mps"), help="default: the fastest")
    _add_integer_option(parser, "--threads", 1, "CPU threads")
    _add_integer_option(parser, "--workers", None, "data loader processes (default: idle cores)", 0)
    _add_flag(parser, "--bfloat16", "mixed precision, as on CUDA; slower on CPUs without it")


# The next three options are accepted before and after a command's name. Their default is
# suppressed, so that a subparser does not overwrite a value that the main parser has read.


def _add_verbose_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--verbose", action="store_true", default=SUPPRESS, help="log details to standard error"
    )


def _add_profile_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--profile", default=SUPPRESS, metavar="P", help="a saved profile's name, or a file"
    )


def _add_model_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=SUPPRESS,
        type=Path,
        metavar="PATH",
        help="a model file (default: the shipped one)",
    )


def _add_screen_mm_option(parser: ArgumentParser) -> None:
    _add_pair_option(
        parser,
        "--screen-mm",
        ("WIDTH", "HEIGHT"),
        create_number_parser(float, 1),
        "the size of the screen's display area (default: fitted)",
    )


def _add_output_options(
    parser: ArgumentParser, metavar: str, help_text: str, required: bool = True
) -> None:
    parser.add_argument(
        "-o", "--output", required=required, type=Path, metavar=metavar, help=help_text
    )
    _add_force_option(parser)


def _add_force_option(parser: ArgumentParser) -> None:
    _add_flag(parser, "--force", "replace an existing output file")


def _add_flag(parser: ArgumentParser, name: str, help_text: str) -> None:
    parser.add_argument(name, action="store_true", help=help_text)


def _add_pair_option(
    parser: ArgumentParser,
    name: str,
    metavar: tuple[str, str],
    parse_number: NumberParser,
    help_text: str,
) -> None:
    parser.add_argument(
        name, action=StoreTuple, nargs=2, type=parse_number, metavar=metavar, help=help_text
    )


def _add_integer_option(
    parser: ArgumentParser,
    name: str,
    default: int | None,
    help_text: str,
    minimum: int = 1,
    maximum: float = math.inf,
) -> None:
    if default is not None:
        help_text += f" (default: {default})"
    parse_number = create_number_parser(int, minimum, maximum)
    parser.add_argument(name, type=parse_number, default=default, metavar="N", help=help_text)
