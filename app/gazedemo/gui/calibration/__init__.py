"""The full-screen views of a calibration."""
