"""Frames from a camera, a video file or a directory of stills."""

from gazecore.sources.camera import DEFAULT_CAMERA_SIZE_PX, Camera, list_cameras
from gazecore.sources.capture import format_native_path
from gazecore.sources.degradation import (
    add_glare,
    add_noise,
    add_sunglasses,
    blur_image,
    downsample_image,
    occlude_eye,
    reduce_exposure,
)
from gazecore.sources.frame import Frame, Source
from gazecore.sources.images import IMAGE_SUFFIXES, ImageSequence, list_images, read_image
from gazecore.sources.video import Video

__all__ = [
    "DEFAULT_CAMERA_SIZE_PX",
    "IMAGE_SUFFIXES",
    "Camera",
    "Frame",
    "ImageSequence",
    "Source",
    "Video",
    "add_glare",
    "add_noise",
    "add_sunglasses",
    "blur_image",
    "downsample_image",
    "format_native_path",
    "list_cameras",
    "list_images",
    "occlude_eye",
    "read_image",
    "reduce_exposure",
]
