# Tests each system, makes its installers, and tests those. The conformance tests are skipped: their data is not here.
name: Build
on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24, cache: npm }
      - name: Install actionlint, and the clang-format that Debian 12 has
        run: |
          GOBIN="$RUNNER_TEMP/bin" go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          sudo apt-get update
          sudo apt-get install -y clang-format-14
          ln -s /usr/bin/clang-format-14 "$RUNNER_TEMP/bin/clang-format"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: npm run lint
      - run: npm run typecheck

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux that the installers are to run on, and the oldest Node.
          - { os: ubuntu-22.04, node: 20, suites: kernels engine electron window }
          # The engine's suite leans on Linux: its signals, its limits and the emulated GPU.
          - { os: macos-15, node: 24, suites: kernels electron window }
          # CUDA 13.0 takes no Visual Studio later than 2022.
          - { os: windows-2022, node: 24, suites: kernels electron window }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: '${{ matrix.node }}', cache: npm }
      - name: Install nvcc and the programs that tests compare against
        if: runner.os == 'Linux'
        run: |
          curl -fsSL -o "$RUNNER_TEMP/keyring.deb" https://developer.download.nvidia.com/compute/cuda/repos/ubuntu2204/x86_64/cuda-keyring_1.1-1_all.deb
          sudo dpkg -i "$RUNNER_TEMP/keyring.deb"
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends cuda-nvcc-13-0 cuda-cudart-dev-13-0 cuda-documentation-13-0 ffmpeg flac openmpi-bin praat sox
          echo /usr/local/cuda-13.0/bin >> "$GITHUB_PATH"
      - name: Install nvcc
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $installer = "$env:RUNNER_TEMP\cuda.exe"
          Invoke-WebRequest https://developer.download.nvidia.com/compute/cuda/13.0.2/network_installers/cuda_13.0.2_windows_network.exe -OutFile $installer
          $parts = 'nvcc', 'crt', 'nvvm', 'cudart', 'thrust', 'visual_studio_integration' | ForEach-Object { "${_}_13.0" }
          Start-Process $installer -ArgumentList "-s $parts" -Wait
          $toolkit = "$env:ProgramFiles\NVIDIA GPU Computing Toolkit\CUDA\v13.0"
          & "$toolkit\bin\nvcc.exe" --version
          "CUDA_PATH=$toolkit", "CUDA_PATH_V13_0=$toolkit" >> $env:GITHUB_ENV
          "$toolkit\bin" >> $env:GITHUB_PATH
      - run: npm test -- ${{ matrix.suites }}
      - run: npm run dist
      - run: npm run test:install
      - run: npm pack --pack-destination release
      - uses: actions/upload-artifact@v5
        with:
          name: latticework-${{ runner.os }}-${{ runner.arch }}
          path: |
            release/*.deb
            release/*.AppImage
            release/*.tar.gz
            release/*.dmg
            release/*.exe
            release/*.tgz
          if-no-files-found: error
          compression-level: 0
      - if: failure()
        uses: actions/upload-artifact@v5
        with: { name: 'test-results-${{ runner.os }}', path: test-results }

  # Ubuntu 24.04 has renamed some libraries, and its AppArmor denies Chromium the user namespaces of its sandbox.
  deb-on-newer-ubuntu:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24, cache: npm }
      - uses: actions/download-artifact@v6
        with: { name: latticework-Linux-X64, path: release }
      - run: npm ci --ignore-scripts && sudo apt-get update
      - run: xvfb-run -a -s '-screen 0 1600x1000x24' npx playwright test --config=e2e/installed --project=deb
