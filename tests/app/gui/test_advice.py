from gazedemo.gui import advice


def test_advice_follows_profile_face_and_source(launch, window_profile):
    driver = launch()
    gesture_label = driver.panel.gesture_label
    image_label = driver.home.setup_page.advice_label
    driver.step_frame()
    assert driver.hint == advice.NOT_CALIBRATED
    assert gesture_label.text().startswith("To calibrate")

    driver.controllers.profiles.apply_profile(window_profile)
    driver.step_frame()
    assert gesture_label.text().startswith("To recentre")
    assert "Calibrate" not in image_label.text()

    driver.user.is_live = False
    driver.step_frame()
    assert gesture_label.text() == ""

    driver.user.is_live = True
    driver.user.transform_image = lambda image: image * 0 + 128
    driver.run_for(0.4)
    assert driver.hint == "Sit in front of the camera."
    assert gesture_label.text() == ""
