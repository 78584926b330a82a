"""The Qt widgets. They display state and pass commands to the controllers."""
