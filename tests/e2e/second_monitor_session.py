"""Calibrates and clicks on the second monitor. Qt reads its screens at start, so it runs alone."""

import json

from gazecore import Tracker
from gazedemo.gui.application import create_application
from helpers.window_driver import WindowDriver

application = create_application()
with Tracker() as tracker:
    driver = WindowDriver(tracker)
    driver.form.display_box.setCurrentIndex(1)
    driver.form.display_box.activated.emit(1)
    driver.calibrate()
    driver.dwell_on(driver.window.validation_view.keep_button)
    page = driver.home.click_page
    for _ in range(3):
        driver.dwell_on(page.grid.buttons[page.highlighted_index])
    result = {
        "screen_name": driver.state.profile.screen_name,
        "screen_size_px": driver.state.profile.screen.size_px,
        "window_x": driver.window.geometry().x(),
        "correct_click_count": page.click_counts[True, True],
    }
    driver.close()
print(json.dumps(result))
