import re

WRONG_STEP = 4


def test_result_shows_throughput_and_error_rate(calibrated):
    page = calibrated.open_page(calibrated.home.pointing_page)
    buttons = page.grid.buttons
    for step in range(page.task.step_count):
        index = [button.is_highlighted for button in buttons].index(True)
        calibrated.dwell_on(buttons[index - 1 if step == WRONG_STEP else index])
    match = re.fullmatch(r"Throughput: (.+) bits.*rate: (\d+)%\.", page.result_label.text())
    assert 0.7 < float(match[1]) < 4
    assert match[2] == "6"  # 1 of 18 movements
