# The runners lack the data folder and MediaMTX, so the tests that need those are skipped.
# .ci/run is the full check.
name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1" # the tests read what the commands print
  # These use no signal, path or socket that Windows or macOS lacks.
  PORTABLE_TESTS: >-
    alignment arca calibration console controls expression gestures graph keys many mesh
    model_file parts people phases publish shape stages switches tracker webcam

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -e ".[lint,test,train]"
      - run: ruff check . && ruff format --check .
      - run: for platform in linux win32 darwin; do mypy --platform "$platform"; done

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
        beside: [""]
        include: # with the OpenCV 4.11 and NumPy 1.26 that it brings
          - { os: ubuntu-latest, python: "3.12", beside: mediapipe==0.10.21 }
          - { os: windows-latest, python: "3.12", beside: mediapipe==0.10.21 }
          - { os: macos-latest, python: "3.12", beside: mediapipe==0.10.21 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # some tests make files with an earlier release
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[test]" ${{ matrix.beside }}
      - name: Ask the real camera back ends, which have no camera here
        run: |
          livetrack cameras
          (livetrack run --no-wait 2>&1 || true) | grep -E "^Error: (cannot open camera|macOS)"
      - name: All tests
        if: runner.os == 'Linux' && !matrix.beside
        run: python -m pytest
      - name: Portable tests
        if: runner.os != 'Linux' || matrix.beside
        run: |
          files=()
          for name in $PORTABLE_TESTS; do files+=("tests/test_$name.py"); done
          python -m pytest "${files[@]}"
