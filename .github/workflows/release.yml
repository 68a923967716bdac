# Publishes the archives of a tag, then tries each on its own host.
name: release
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # The binary writes both into each new project's workflow.
      - name: Check that Cargo.toml has this version and this address
        run: |
          for line in "version = \"${GITHUB_REF_NAME#v}\"" "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\""; do
            grep -qxF "$line" Cargo.toml || { echo "::error::Cargo.toml must say $line"; exit 1; }
          done

  build:
    needs: check
    strategy:
      matrix:
        include:
          # A binary needs a C library as new as the one that it was built with.
          - runner: ubuntu-22.04
            targets: x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu x86_64-pc-windows-gnu
          - runner: macos-latest
            targets: aarch64-apple-darwin x86_64-apple-darwin
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - name: Install the cross compilers
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy gcc-aarch64-linux-gnu gcc-mingw-w64-x86-64
      - run: .ci/release ${{ matrix.targets }}
      - uses: actions/upload-artifact@v4
        with:
          name: archives-${{ matrix.runner }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
            target/dist/*.sha256
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: archives-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./xgkick-*
        env:
          GH_TOKEN: ${{ github.token }}

  try:
    needs: publish
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./action
        with:
          repository: ${{ github.server_url }}/${{ github.repository }}
          version: ${{ github.ref_name }}
          arguments: tests/frames tests/sound
          report-name: report-${{ matrix.runner }}
      - name: Check that the archive was used, and not the source
        shell: bash
        run: test ! -d "$RUNNER_TEMP/xgkick/source"
