"""The experiments of the thesis and of GazeHELL."""

from gazetrain.experiments.ablation import run_ablation
from gazetrain.experiments.context import ExperimentContext
from gazetrain.experiments.designs import compare_designs
from gazetrain.experiments.ensemble import compare_ensemble
from gazetrain.experiments.fine_tuning import run_fine_tuning
from gazetrain.experiments.reporting.html_report import (
    REPORT_FILE_NAME,
    RESULTS_FILE_NAME,
    is_report_of_experiment,
)
from gazetrain.experiments.search import run_search

EXPERIMENTS = {
    "designs": compare_designs,
    "ensemble": compare_ensemble,
    "ablation": run_ablation,
    "search": run_search,
    "fine-tuning": run_fine_tuning,
}

__all__ = [
    "EXPERIMENTS",
    "REPORT_FILE_NAME",
    "RESULTS_FILE_NAME",
    "ExperimentContext",
    "is_report_of_experiment",
]
