name: Desktop

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  installer:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install and build
        run: npm run -s cli -- doctor && node node_modules/electron/install.js
      - name: Install an X server and allow Chromium's sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y xvfb openbox xdotool
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Smoke test
        run: npm test -- desktop/smoke
      - run: npm run installer
      - uses: actions/upload-artifact@v4
        with:
          name: stresslab-${{ matrix.os }}
          path: dist/stresslab-*
          if-no-files-found: error
