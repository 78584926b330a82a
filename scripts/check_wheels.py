"""Checks that every locked dependency has a wheel for each supported platform. It needs uv."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[1]
_MIN_MACOS_VERSION = "15.0"
_PLATFORMS = (
    "x86_64-manylinux_2_34",
    "aarch64-manylinux_2_39",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)
_COMMAND = "uv sync --locked --dry-run --quiet --no-build --no-install-project --python-platform"


def main() -> None:
    """Print a line for each platform, and exit with an error if one needs a compiler."""
    failed_platforms = []
    with tempfile.TemporaryDirectory() as directory:
        environment = os.environ | {
            "MACOSX_DEPLOYMENT_TARGET": _MIN_MACOS_VERSION,
            "UV_PROJECT_ENVIRONMENT": directory,
        }
        for platform in _PLATFORMS:
            result = subprocess.run([*_COMMAND.split(), platform], cwd=_CHECKOUT, env=environment)
            print(f"{platform}: {'FAILED' if result.returncode else 'ok'}")
            if result.returncode:
                failed_platforms.append(platform)
    if failed_platforms:
        sys.exit(f"wheels are missing for {', '.join(failed_platforms)}")


if __name__ == "__main__":
    main()
