"""Scores a tracker against known targets."""

from gazecore.evaluation.label_review import (
    ATTENTION_EVENT,
    FAILED,
    PASSED,
    InattentionSign,
    LabelOutlier,
    LabelReview,
    review_labels,
)
from gazecore.evaluation.metrics import (
    Statistic,
    compute_bootstrap_interval,
    compute_coverage,
    compute_thesis_scores,
    compute_worst_error_auroc,
    fit_constant_sigma,
)
from gazecore.evaluation.predictions import (
    GazePredictions,
    cross_validate_targets,
    evaluate_profile,
)
from gazecore.evaluation.report import EvaluationReport, create_report
from gazecore.evaluation.report_table import format_report

__all__ = [
    "ATTENTION_EVENT",
    "FAILED",
    "PASSED",
    "EvaluationReport",
    "GazePredictions",
    "InattentionSign",
    "LabelOutlier",
    "LabelReview",
    "Statistic",
    "compute_bootstrap_interval",
    "compute_coverage",
    "compute_thesis_scores",
    "compute_worst_error_auroc",
    "create_report",
    "cross_validate_targets",
    "evaluate_profile",
    "fit_constant_sigma",
    "format_report",
    "review_labels",
]
