"""Converts torch networks to the model that the tracker runs."""
