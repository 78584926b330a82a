"""The Foveation tab."""
