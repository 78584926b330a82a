"""Hatch's build hook: extracts data from other projects' wheels on the configured index.

None of their code is installed or run, so a wheel's Python version and platform are arbitrary.
"""

import hashlib
import io
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PIP_OPTIONS = "--platform=manylinux_2_28_x86_64", "--no-deps", "--only-binary=:all:"

_MEDIAPIPE = "mediapipe==0.10.21", "--python-version=3.12"  # the last with the networks
_MEDIAPIPE_SHA256 = "956eb1ebc275c629e61b085b2cab89c3a5b9e93bad1bb107348d98dafb5a4bb5"
_DETECTOR_PATH = "mediapipe/modules/face_detection/face_detection_short_range.tflite"
_MESH_PATH = "mediapipe/modules/face_landmark/face_landmark_with_attention.tflite"
_MEDIAPIPE_LICENCE_PATH = "mediapipe-0.10.21.dist-info/LICENSE"

_POCKETSPHINX = "pocketsphinx==5.1.1", "--python-version=3.13"
_POCKETSPHINX_SHA256 = "38ff34e47b35f0caa1b58939806c4ab86c234a13536299c8c929a3cb45761941"
_TRIGRAM_MODEL_PATH = "pocketsphinx/model/en-us/en-us.lm.bin"
_POCKETSPHINX_LICENCE_PATH = "pocketsphinx-5.1.1.dist-info/licenses/LICENSE"


class AssetsHook(BuildHookInterface[Any]):
    """Writes the face networks and the English language model, with their licences."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        assets_directory = Path(self.root, "assets")
        sys.path.insert(0, str(assets_directory))  # Hatch loads this file outside its package
        contents = _extract_face_networks() | _extract_language_model()
        for name, content in contents.items():
            path = assets_directory / "gazeassets" / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)


def _extract_face_networks() -> dict[str, bytes]:
    from face_networks import networks

    wheel = _download_wheel(_MEDIAPIPE, _MEDIAPIPE_SHA256)
    return {
        "face/detector.onnx": networks.convert_detector(wheel.read(_DETECTOR_PATH)),
        "face/mesh.onnx": networks.convert_mesh(wheel.read(_MESH_PATH)),
        "face/LICENSE": wheel.read(_MEDIAPIPE_LICENCE_PATH),
    }


def _extract_language_model() -> dict[str, bytes]:
    from language_model.conversion import convert_model

    wheel = _download_wheel(_POCKETSPHINX, _POCKETSPHINX_SHA256)
    return {
        "language/en.npz": convert_model(wheel.read(_TRIGRAM_MODEL_PATH)),
        "language/LICENSE": wheel.read(_POCKETSPHINX_LICENCE_PATH),
    }


def _download_wheel(pip_arguments: tuple[str, ...], expected_sha256: str) -> ZipFile:
    with tempfile.TemporaryDirectory() as directory:
        command = [sys.executable, "-m", "pip", "download", "--quiet", *_PIP_OPTIONS]
        subprocess.run([*command, *pip_arguments, "--dest", directory], check=True)
        (wheel_path,) = Path(directory).iterdir()
        content = wheel_path.read_bytes()
    if hashlib.sha256(content).hexdigest() != expected_sha256:
        raise ValueError(f"{wheel_path.name} from the package index has the wrong checksum")
    return ZipFile(io.BytesIO(content))
