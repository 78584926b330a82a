"""Gaze feedback that is drawn over the window or over the desktop."""
