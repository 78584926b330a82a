"""Backbones, which map grey eye crops to feature vectors."""
