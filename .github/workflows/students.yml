# What a student does, on the systems that students have: the bundle, its checks and its data.
name: The student's side

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  student:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: python -m pip install -e ".[grading,dev]"
      - run: >-
          python -m pytest -n auto
          tests/test_bundle.py tests/test_unpacking.py tests/test_check.py
          tests/test_check_command.py tests/test_corpus.py tests/test_data_download.py
          tests/test_devices.py tests/test_training_use.py
