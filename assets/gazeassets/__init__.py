"""The shipped model and the demo's frames. Find them with `importlib.resources`."""
