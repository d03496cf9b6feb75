name: Bundles

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu that is supported, since a bundle may need a glibc as new as its builder's.
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install NSIS, for the setup program
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build and test, on a virtual display
        if: runner.os == 'Linux'
        run: xvfb-run --auto-servernum python packaging/bootstrap.py bundle
      - name: Build and test
        if: runner.os != 'Linux'
        run: python packaging/bootstrap.py bundle
      - name: Install, upgrade and remove it
        if: runner.os == 'Windows'
        shell: bash
        run: python packaging/setup_test.py dist/lvqstudio-*-setup.exe
      - uses: actions/upload-artifact@v7
        with:
          name: lvqstudio-${{ runner.os }}
          path: dist/lvqstudio-*
          compression-level: 0
          if-no-files-found: error
