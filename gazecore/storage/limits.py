"""The size limit for images and video frames."""

MAX_SIDE_PX = 16384
MAX_MEGAPIXELS = 70


def check_image_size(
    name: str, width_px: float, height_px: float, error_type: type[Exception]
) -> None:
    """Raise `error_type` if the image called `name` exceeds the limit."""
    if max(width_px, height_px) > MAX_SIDE_PX or width_px * height_px > MAX_MEGAPIXELS * 1e6:
        raise error_type(
            f"{name} is {width_px:.0f}×{height_px:.0f} px, and the limit is "
            f"{MAX_MEGAPIXELS} megapixels, with at most {MAX_SIDE_PX} px a side"
        )
