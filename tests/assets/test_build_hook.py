"""The build hook that downloads the face networks and the language model."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path


def test_build_fails_on_wheel_checksum_mismatch(tmp_path):
    with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        dist_info = "mediapipe-0.10.21.dist-info"
        wheel.writestr(f"{dist_info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(
            f"{dist_info}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        )
    result = subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "has the wrong checksum" in result.stderr
    assert result.returncode != 0
    assert not [*tmp_path.glob("dist/*")]
