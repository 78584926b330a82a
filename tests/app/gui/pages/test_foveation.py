import cv2
import numpy as np

from helpers.window_driver import wait_until


def test_image_is_sharp_only_around_gaze(calibrated, tmp_path):
    page = calibrated.open_page(calibrated.home.foveation_page)
    noise = np.random.default_rng(0).integers(0, 256, (page.view.height(), page.view.width()))
    (tmp_path / "视线.png").write_bytes(cv2.imencode(".png", noise.astype(np.uint8))[1])
    page.show_file(tmp_path / "视线.png")
    calibrated.fixate_widget(page.view, (0.25, 0.5))
    calibrated.run_for(1)
    image = page.view.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., 1]
    x = image.width() // 4
    y = image.height() // 2
    fovea = np.s_[y - 40 : y + 40, x - 40 : x + 40]
    periphery = np.s_[y - 40 : y + 40, -80:]
    assert (pixels[fovea] == noise[fovea]).all()
    assert pixels[periphery].std() < 0.25 * noise.std()
    wait_until(lambda: "Saved against the fixed radius" in page.statistics_label.text())


def test_binary_file_is_rejected(launch, tmp_path):
    driver = launch()
    (tmp_path / "binary.txt").write_bytes(b"\xff\xfe\xfd")
    driver.home.foveation_page.show_file(tmp_path / "binary.txt")
    assert "neither an image nor UTF-8" in driver.warning
