"""The Set up tab."""
