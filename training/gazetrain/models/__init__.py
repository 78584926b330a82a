"""The torch networks and their losses.

Attribute names of `nn.Module` subclasses are stored keys: `weights/…` in model files, and the
state in checkpoints. The backbone's attribute is `trunk` in both.
"""
