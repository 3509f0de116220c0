# A tag such as v0.1.0 makes a draft release. Started by hand, it only keeps the archives as the run's artifacts.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST_VERSION: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # In a container, so that the C library that users need does not rise with the runner's.
          - {runner: ubuntu-24.04, container: "rust:1.95-bookworm"}
          - {runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm"}
          - {runner: macos-15}
          - {runner: macos-15-intel}
          - {runner: windows-2025, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      PROGRAM: target/portable/release/clipwright${{ matrix.suffix }}
    steps:
      # Prompts and tables are built in from files, and must be the same bytes on Windows.
      - run: git config --global core.autocrlf false

      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -F "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml | grep '^version'

      - name: Install the tools for Linux
        if: runner.os == 'Linux'
        run: scripts/install-dependencies python3

      # Many users have both. Only the first is on PATH, and Clipwright must find the second.
      - name: Install the tools for macOS
        if: runner.os == 'macOS'
        run: brew install espeak-ng ffmpeg ffmpeg-full

      - name: Install the tools for Windows
        if: runner.os == 'Windows'
        run: choco install ffmpeg-full --yes --no-progress

      - name: Install Rust
        if: runner.os != 'Linux'
        run: |
          rustup toolchain install "$RUST_VERSION" --profile minimal --no-self-update
          rustup default "$RUST_VERSION"

      - name: Set whisper.cpp's build up for Windows
        if: runner.os == 'Windows'
        # For Visual Studio, the cmake crate replaces these flags with some that do not optimise.
        run: |
          {
            echo 'CMAKE_C_FLAGS_RELEASE=-MD -O2 -Ob2 -DNDEBUG'
            echo 'CMAKE_CXX_FLAGS_RELEASE=-MD -O2 -Ob2 -DNDEBUG -EHsc'
            echo 'LIBCLANG_PATH=C:/Program Files/LLVM/bin'
          } >>"$GITHUB_ENV"

      - name: Build
        run: cargo build --config deploy/portable.toml --locked --release -p clipwright

      - name: Pack, and make an edit with the unpacked program
        run: scripts/package "$PROGRAM" target/packages

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: target/packages/*
          if-no-files-found: error

  draft:
    needs: build
    # A platform that fails does not hold the others back. Whoever publishes the draft sees what it has.
    if: ${{ !cancelled() && github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true

      - name: Make the draft
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum clipwright-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes clipwright-* SHA256SUMS
