name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    container:
      # As root on Debian, the test command installs its own tools.
      image: rust:1.95-bookworm
      # For perf and GDB.
      options: --cap-add=SYS_ADMIN --cap-add=SYS_PTRACE --security-opt=seccomp=unconfined
    env:
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$PWD"
      - run: rustup component add clippy rustfmt
      - run: scripts/test
        env:
          JITSCOPE_TEST_NODES: 18 20 22 24 26
      - run: scripts/platforms/check

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/release
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  # What the release job has built, on each real system.
  platform:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15, macos-15-intel]
        node: [22, 24]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - name: Install the npm package
        run: |
          npm install --prefix installed ./dist/jitscope-*.tgz
          npm exec --no --prefix installed -- jitscope --version
          node -p '"JITSCOPE=" + path.resolve("installed/node_modules/jitscope", process.platform + "-" + process.arch,
            process.platform === "win32" ? "jitscope.exe" : "jitscope")' >>"$GITHUB_ENV"
      - if: runner.os == 'Windows'
        run: |
          gcc scripts/platforms/ctrl-c.c -o "$RUNNER_TEMP/ctrl-c.exe"
          echo "CTRL_C=$RUNNER_TEMP/ctrl-c.exe" >>"$GITHUB_ENV"
      - run: node --test scripts/platforms/checks.test.mjs
      - run: xargs npm install --ignore-scripts --prefix managers <scripts/platforms/managers.txt
      - run: node --test scripts/platforms/packages.test.mjs
        env:
          DIST: ${{ github.workspace }}/dist
          MANAGERS: ${{ github.workspace }}/managers/node_modules

  alpine:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-24.04, platform: linux-x64 }
          - { system: ubuntu-24.04-arm, platform: linux-arm64 }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: tar -xf dist/jitscope-*-${{ matrix.platform }}.tar.gz --strip-components=1 --wildcards '*/bin/jitscope'
      - run: >-
          docker run --init --volume "$PWD:/checkout" --env JITSCOPE=/checkout/bin/jitscope node:24-alpine
          node --test /checkout/scripts/platforms/checks.test.mjs
