"""The entry point of the bundled app, which stands in for `python` as `sys.executable`."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

multiprocessing.freeze_support()
if sys.stdout is None:  # a double click on Windows gives no console
    sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    sys.stderr = sys.stdout
module_name = "gazedemo"
if sys.argv[1:2] == ["-m"]:
    module_name = sys.argv[2]
    del sys.argv[1:3]
runpy.run_module(module_name, run_name="__main__")
