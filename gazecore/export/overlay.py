"""A copy of a source's video with each eye's ray and σ̂ drawn on it."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import cv2
import numpy as np

from gazecore.arrays import Image
from gazecore.estimation import Observation, Ray, build_camera_matrix
from gazecore.export.video_writer import Mp4Writer
from gazecore.geometry import DEFAULT_THRESHOLD, compute_radius_factor, sigma_to_degrees
from gazecore.processing import Sample
from gazecore.storage import atomic_path

CONFIDENT_BGR = (233, 180, 86)
LOW_CONFIDENCE_BGR = (0, 159, 230)
_CAPTION_BGR = (255, 255, 255)
_RAY_LENGTH_MM = 90.0
_REFERENCE_HEIGHT_PX = 480  # line widths and text sizes are for an image of this height


@contextmanager
def open_overlay_video(path: Path) -> Iterator[Callable[[Sample], None]]:
    """Yield a function that appends a sample's overlay to an MP4 video.

    The video replaces `path` only if the block succeeds and the file is complete.
    """
    with (
        atomic_path(path, ".mp4") as temporary_path,
        closing(Mp4Writer(temporary_path, path)) as writer,
    ):
        yield lambda sample: writer.write_frame(draw_overlay(sample), sample.frame.t_s)
        writer.finish_file()


def draw_overlay(sample: Sample) -> Image:
    """Return a copy of the frame's image with the open eyes' rays and a caption."""
    image = sample.frame.image_bgr.copy()
    observation = sample.seen
    if observation and sample.frame.views is None:  # eye crops are not in the camera's coordinates
        is_rejected = sample.profile is not None and not sample.is_confident
        for eye, sigma in zip(observation.eyes, observation.network_output.sigma, strict=True):
            if not eye.closed:
                is_confident = sigma < DEFAULT_THRESHOLD and not is_rejected
                _draw_ray(image, eye, sigma, CONFIDENT_BGR if is_confident else LOW_CONFIDENCE_BGR)
    _draw_caption(image, _format_caption(observation))
    return image


def _draw_ray(image: Image, ray: Ray, sigma: float, colour_bgr: tuple[int, int, int]) -> None:
    """Draw `ray`, with the 95% circle of `sigma` at its tip."""
    height_px, width_px = image.shape[:2]
    camera_matrix = build_camera_matrix(width_px, height_px)
    endpoints_mm = np.array([ray.origin_mm, ray.origin_mm + _RAY_LENGTH_MM * ray.direction])
    projected = endpoints_mm @ camera_matrix.T
    depths_mm = np.maximum(projected[:, 2:], 1)
    origin_px, tip_px = np.rint(projected[:, :2] / depths_mm).astype(int).tolist()
    radius_mm = compute_radius_factor(0.95) * sigma * _RAY_LENGTH_MM
    radius_px = round(radius_mm * camera_matrix[0, 0] / depths_mm[1, 0])
    thickness_px = max(round(1.5 * height_px / _REFERENCE_HEIGHT_PX), 1)
    cv2.line(image, origin_px, tip_px, colour_bgr, thickness_px, cv2.LINE_AA)
    cv2.circle(image, tip_px, radius_px, colour_bgr, thickness_px, cv2.LINE_AA)


def _format_caption(observation: Observation | None) -> str:
    if observation is None:
        return "no face"
    right, left = (
        "closed" if eye.closed else f"{sigma_to_degrees(sigma):.1f} deg"
        for eye, sigma in zip(observation.eyes, observation.network_output.sigma, strict=True)
    )
    return f"expected error: right {right}, left {left}"


def _draw_caption(image: Image, caption: str) -> None:
    scale = len(image) / _REFERENCE_HEIGHT_PX
    image[: round(28 * scale)] //= 3  # darkens the caption's background
    origin_px = (round(8 * scale), round(20 * scale))
    font = cv2.FONT_HERSHEY_SIMPLEX
    cv2.putText(image, caption, origin_px, font, 0.55 * scale, _CAPTION_BGR, 1, cv2.LINE_AA)
