"""A private X server for tests with real windows."""

import subprocess


def start_x_server(width_px, height_px):
    """Start an Xvfb that exits after its last client, and return its display name."""
    screen_options = ["-screen", "0", f"{width_px}x{height_px}x24"]
    command = ["Xvfb", "-displayfd", "1", "-terminate", "5", *screen_options]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    return f":{server.stdout.readline().strip()}"
