"""A rendered user who reacts to the tracker, for closed-loop benchmarks and tests."""

from gazetrain.simulation.behaviour import Disturbance
from gazetrain.simulation.clicking import ClickCounts, calibrate_user, simulate_clicks
from gazetrain.simulation.user import RenderedUser

__all__ = ["ClickCounts", "Disturbance", "RenderedUser", "calibrate_user", "simulate_clicks"]
