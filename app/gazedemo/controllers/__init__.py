"""The application logic between `gazecore` and the widgets. It uses Qt, but no QtWidgets."""
