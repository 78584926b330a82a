import pytest

from gazecore import Target
from gazecore.geometry import Rect
from gazecore.interaction import CANCEL_TARGET_NAME, ZoomingDwell
from helpers.gaze_traces import FPS, add_nystagmus, expand_segments, insert_outliers
from helpers.samples import create_point

ZOOM_AREA = Rect(0, 0, 1900, 1000)
KEYS = [Target(name, 900 + 50 * index, 480, 40, 40) for index, name in enumerate("abc")]
ON_KEYS = create_point(970, 500, 70)
OUTLIER = create_point(1120, 500, 70)


class ZoomDriver:
    def __init__(self):
        self.selector = ZoomingDwell()
        self.targets = KEYS
        self.t_s = 0.0
        self.clicks = []
        self.zoom_count = 0
        self.zoomed_targets = {}

    def replay_points(self, points):
        for point in points:
            self.t_s += 1 / FPS
            state = self.selector.update(point, self.t_s, self.targets, ZOOM_AREA)
            if state.clicked_target:
                self.clicks.append(state)
            if state.zoomed_targets and not self.zoomed_targets:
                self.zoom_count += 1
            self.zoomed_targets = {target.name: target for target in state.zoomed_targets}

    def fixate_point(self, point, duration_s):
        self.replay_points(expand_segments((point, duration_s)))

    def fixate_zoomed_target(self, name):
        self.fixate_point(create_point(*self.zoomed_targets[name].centre, 70), 1.5)


@pytest.fixture
def driver():
    return ZoomDriver()


@pytest.fixture
def zoomed(driver):
    driver.fixate_point(ON_KEYS, 1.2)
    return driver


def test_small_targets_are_magnified_without_click(zoomed):
    assert list(zoomed.zoomed_targets) == ["a", "b", "c", CANCEL_TARGET_NAME]
    assert zoomed.clicks == []


def test_click_on_magnified_target_maps_to_original(zoomed):
    zoomed.fixate_zoomed_target("a")
    (click,) = zoomed.clicks
    assert click.clicked_target == KEYS[0]
    assert click.click_point.x == pytest.approx(920)
    assert click.click_point.y == pytest.approx(500)
    assert zoomed.zoomed_targets == {}


def test_cancel_target_ends_zoom_without_click(zoomed):
    zoomed.fixate_zoomed_target(CANCEL_TARGET_NAME)
    assert zoomed.zoomed_targets == {}
    assert zoomed.clicks == []


def test_change_of_targets_ends_zoom(zoomed):
    zoomed.targets = KEYS[:2]
    zoomed.replay_points([ON_KEYS])
    assert zoomed.zoomed_targets == {}


@pytest.mark.parametrize("outlier", [ON_KEYS, OUTLIER], ids=["steady", "outliers"])
def test_continuous_fixation_zooms_once_and_never_clicks(driver, outlier):
    driver.replay_points(insert_outliers(expand_segments((ON_KEYS, 30)), outlier, period=10))
    assert driver.zoom_count == 1
    assert driver.zoomed_targets == {}
    assert driver.clicks == []


@pytest.mark.parametrize(
    "point", [create_point(300, 200, 70), create_point(970, 500, 400)], ids=["far", "unconfident"]
)
def test_zoom_requires_confident_point_near_target(driver, point):
    driver.fixate_point(point, 3)
    assert driver.zoom_count == 0


def test_nystagmus_allows_zoom(driver):
    point = create_point(970, 500, 100)
    driver.replay_points(add_nystagmus(point, index / FPS) for index in range(2 * FPS))
    assert driver.zoom_count == 1


def test_short_fixations_never_zoom(driver):
    driver.replay_points(expand_segments((ON_KEYS, 0.7), (create_point(300, 200, 70), 0.2)) * 10)
    assert driver.zoom_count == 0
