import numpy as np
import pytest

from gazedemo.gui import theme


def compute_luminance(colour):
    channels = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8) / 255
    return ((channels + 0.055) / 1.055) ** 2.4 @ (0.2126, 0.7152, 0.0722)


@pytest.mark.parametrize("colours", [theme.DARK, theme.LIGHT], ids=["dark", "light"])
def test_text_contrast_meets_wcag_aa(colours):
    for foreground in (colours.text, colours.secondary_text, colours.accent, colours.warning):
        for background in (colours.background, colours.panel):
            darker, lighter = sorted(map(compute_luminance, (foreground, background)))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5
