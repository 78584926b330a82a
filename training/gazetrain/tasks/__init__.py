"""Trains the prediction and confidence networks, from scratch or by fine-tuning."""

from gazetrain.tasks.fine_tune import fine_tune_model
from gazetrain.tasks.train import train_model

__all__ = ["fine_tune_model", "train_model"]
