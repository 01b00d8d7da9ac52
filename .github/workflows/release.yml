# A tag such as v0.1.0 builds the program for Linux, macOS and Windows, and publishes the archives.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo +stable install --locked --no-track --path . --target "$TARGET" --root tlawitness
      - run: RUSTUP_TOOLCHAIN=stable scripts/build-playground tlawitness/bin
      - run: tlawitness/bin/tlawitness run witnesses --engine embedded
      - name: Pack
        run: |
          tlawitness/bin/tlawitness man -o tlawitness/man
          mkdir tlawitness/completions
          for shell in bash fish powershell zsh; do
            tlawitness/bin/tlawitness completions "$shell" >"tlawitness/completions/tlawitness.$shell"
          done
          cp README.md LICENSE tlawitness/
          tar -czf "tlawitness-$GITHUB_REF_NAME-$TARGET.tar.gz" tlawitness
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: tlawitness-*.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum tlawitness-*.tar.gz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes tlawitness-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
