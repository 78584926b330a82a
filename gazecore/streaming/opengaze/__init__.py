"""The Open Gaze API server."""
