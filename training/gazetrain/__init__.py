"""Renders training data, trains the networks and exports them.

The layers, each of which imports only those before it: `distributions`, `recipe`, `recipe_file`,
`data`, `rendering`, `simulation`, `models`, `engine`, `export`, `tasks`, `experiments`.
"""

import gazecore.onnx_session  # noqa: F401  # disables telemetry before ONNX Runtime is imported
