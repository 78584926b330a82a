"""Converts MediaPipe's face networks to ONNX during the package build. It is not installed."""
