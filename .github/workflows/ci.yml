name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with: {python-version-file: .python-version}
      - uses: astral-sh/setup-uv@v7
      - run: python scripts/check_wheels.py
      - run: .ci/run

  platform:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-24.04, launcher: xvfb-run, bundle: gazedemo}
          - {os: macos-15, launcher: "", bundle: gazedemo.app}
          - {os: windows-2025, launcher: "", bundle: gazedemo}
    runs-on: ${{ matrix.os }}
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v7
      - if: runner.os == 'Linux'
        run: uv python install && scripts/setup --dev
      - name: Core tests
        run: uv run --locked --extra dev pytest tests/gazecore
      - name: Install the wheel, and open the demo with the native Qt plugin
        run: ${{ matrix.launcher }} uv run --no-project scripts/try_install.py
      - name: Native input and overlay
        run: ${{ matrix.launcher }} uv run --locked --extra dev scripts/check_native_input.py
      - name: Build the app, and track a face with it
        run: |
          uv run --locked --exact --no-editable --group bundle pyinstaller bundle/gazedemo.spec
          dist/gazedemo/gazedemo track assets/gazeassets/demo/face.jpg -o face.csv
          grep -q '^0,0.0000,1,' face.csv
          tar -czf app.tar.gz -C dist ${{ matrix.bundle }}
      - uses: actions/upload-artifact@v7
        with:
          name: gazedemo-${{ runner.os }}
          path: app.tar.gz
