def test_correct_and_wrong_clicks_are_counted(calibrated):
    page = calibrated.home.click_page
    for _ in range(4):
        calibrated.dwell_on(page.grid.buttons[page.highlighted_index])
    calibrated.dwell_on(page.grid.buttons[1 if page.highlighted_index == 0 else 0])
    assert page.counts_label.text().startswith("Gate on: 4 right, 1 wrong")


def test_gate_switch_bypasses_threshold_on_this_page_only(calibrated):
    page = calibrated.home.click_page
    calibrated.panel.threshold_slider.setValue(100)
    calibrated.user.head_moving = True
    calibrated.fixate_widget(page.grid.buttons[0])
    calibrated.run_for(2)
    assert not page.click_counts
    calibrated.click_button(page.gate_box)
    calibrated.dwell_on(page.grid.buttons[0])
    assert page.counts_label.text().endswith("Gate off: 1 right, 0 wrong")
    calibrated.open_page(calibrated.home.keyboard_page)
    assert calibrated.state.is_gate_enabled
