import subprocess
import sys


def test_controllers_do_not_import_qt_widgets():
    code = "import sys, gazedemo.controllers.group; print('PySide6.QtWidgets' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
