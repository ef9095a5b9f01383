# A version tag builds binaries and wheels, and attaches them to a draft release.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    strategy:
      matrix:
        # Each runner matches its target, so that the binary can be run there.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Build the binary and its wheel
        uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          maturin-version: v1.17.3
          rust-toolchain: stable
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
          sccache: false

      - name: Pack the binary with its shell completions
        env:
          TARGET: ${{ matrix.target }}
          SUFFIX: ${{ matrix.suffix }}
        run: |
          folder="slotlint-$TARGET"
          mkdir -p "$folder/completions"
          cp "target/$TARGET/release/slotlint$SUFFIX" README.md LICENSE "$folder"
          "$folder/slotlint" completions bash > "$folder/completions/slotlint.bash"
          "$folder/slotlint" completions zsh > "$folder/completions/_slotlint"
          "$folder/slotlint" completions fish > "$folder/completions/slotlint.fish"
          "$folder/slotlint" completions powershell > "$folder/completions/_slotlint.ps1"
          tar -czf "$folder.tar.gz" "$folder"

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.target }}
          path: |
            slotlint-*.tar.gz
            dist/*.whl
          if-no-files-found: error

  extension:
    name: Package the VS Code extension
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: npm ci && npm run package
        working-directory: editors/vscode
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: vscode
          path: editors/vscode/slotlint.vsix
          if-no-files-found: error

  release:
    name: Draft the release
    if: github.ref_type == 'tag'
    needs: [build, extension]
    runs-on: ubuntu-24.04
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - name: Attach the files and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mv dist/*.whl .
          sha256sum -- *.tar.gz *.whl *.vsix > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes \
            ./*.tar.gz ./*.whl ./*.vsix SHA256SUMS
