"""Formats an evaluation report as a plain-text table."""

from dataclasses import astuple

from gazecore.evaluation.report import EvaluationReport, ScreenDistance, SigmaMetrics


def format_report(report: EvaluationReport) -> str:
    """Return the table that `gazedemo evaluate` prints."""
    units = ["px", "% of diagonal"]
    if report.accuracy_mean.degrees is not None:
        units.append("degrees")
    lines = [
        f"Tested with {report.protocol}.",
        "",
        _format_row("frames", str(report.frames)),
        _format_row("data loss (%)", report.data_loss_percent),
        _format_row("  of which no face", report.no_face_percent),
        _format_row("frames that pass the gate (%)", report.gate_open_percent),
        "",
        _format_row("", *units),
        _format_distance_row("accuracy, mean", report.accuracy_mean),
        _format_distance_row("  95% interval, from", report.accuracy_mean_low),
        _format_distance_row("  to", report.accuracy_mean_high),
        _format_distance_row("accuracy, median", report.accuracy_median),
        _format_distance_row("accuracy after the gate, mean", report.accuracy_after_gate),
        _format_distance_row("precision, RMS frame to frame", report.precision_rms),
        _format_distance_row("precision, SD in a look", report.precision_sd),
        "",
        _format_row("", "sigma", "constant sigma"),
    ]
    baseline_values = _label_sigma_metrics(report.constant_sigma)
    for label, value in _label_sigma_metrics(report.sigma).items():
        lines.append(_format_row(label, value, baseline_values[label]))
    return "\n".join(lines)


def _label_sigma_metrics(metrics: SigmaMetrics) -> dict[str, float]:
    return {
        "inside the 50% circle (%)": metrics.coverage_50_percent,
        "inside the 95% circle (%)": metrics.coverage_95_percent,
        "AUROC for the worst fifth": metrics.auroc_worst_fifth,
        "thesis score, median": metrics.thesis_score_median,
        **{
            f"mean error, {percent}% kept (px)": error_px
            for percent, error_px in metrics.mean_error_px_by_percent_kept.items()
        },
    }


def _format_distance_row(label: str, distance: ScreenDistance | None) -> str:
    if distance is None:
        return _format_row(label, "-")
    return _format_row(label, *(value for value in astuple(distance) if value is not None))


def _format_row(label: str, *cells: float | str) -> str:
    texts = (cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells)
    return f"{label:32}" + "".join(f"{text:>15}" for text in texts)
