"""Clicking and reading by a simulated user who has the gaze errors of real faces."""
