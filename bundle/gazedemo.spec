# PyInstaller's description of the bundled app. It holds Python and everything but training.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

packages = ["gazecore", "gazedemo", "gazeassets"]
analysis = Analysis(
    ["launcher.py"],
    hiddenimports=[name for package in packages for name in collect_submodules(package)],
    datas=[
        *(entry for package in packages for entry in collect_data_files(package)),
        *collect_data_files("spellchecker"),
        *copy_metadata("gazedemo", recursive=True),  # versions and licences
    ],
    excludes=["gazetrain", "tkinter", "torch"],
)
# Python may bring a newer copy of a system library, such as expat, and then needs that one.
for index, (name, _, kind) in enumerate(analysis.binaries):
    own_path = Path(sys.base_prefix, "lib", name)
    if kind == "BINARY" and own_path.is_file():
        analysis.binaries[index] = (name, str(own_path), kind)
executable = EXE(
    PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="gazedemo", console=False
)
directory = COLLECT(executable, analysis.binaries, analysis.datas, name="gazedemo")
if sys.platform == "darwin":
    BUNDLE(
        directory,
        name="gazedemo.app",
        bundle_identifier="gazedemo",
        version=version("gazedemo"),
        info_plist={"NSCameraUsageDescription": "gazedemo follows your eyes with the camera."},
    )
