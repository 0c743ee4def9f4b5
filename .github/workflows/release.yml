# On a tag: builds and tests the packages, and attaches them to a draft release. Started by hand, it only builds and
# tests. Publishing that release uploads its wheel to the Python package index, once docs/install.md's steps are done.
name: release

on:
  push:
    tags: ["v*"]
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    if: github.event_name != 'release'
    strategy:
      matrix:
        script: [package, conda-build]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      options: --privileged # The tests use bubblewrap and network namespaces.
    env:
      CI: "true"
    steps:
      # The upgrade brings security fixes into the static libraries, and versions whose source Debian still has.
      - name: Update the system
        run: |
          apt-get update
          apt-get upgrade --yes
          apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -F "project(checkfail VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Build and test
        run: |
          git config --global --add safe.directory "$PWD"
          scripts/setup test
          scripts/${{ matrix.script }}
      - name: Run all tests on the release build, and add sources and checksums
        if: matrix.script == 'package'
        run: |
          scripts/test
          packaging/portable/pack-sources
          cd dist
          sha256sum checkfail* >SHA256SUMS
      - uses: actions/upload-artifact@v4
        if: matrix.script == 'package'
        with:
          name: packages
          path: dist/
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*

  # The release comes first, since it has the sources that the wheel's licences require. This job runs none of the
  # project's code, and is the only one that can get the index's token.
  publish:
    if: github.event_name == 'release' && vars.PUBLISH_WHEEL == 'true'
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      contents: read
      id-token: write
    steps:
      - name: Download the release's wheel, and check it
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release download "$GITHUB_REF_NAME" --dir dist --pattern '*.whl' --pattern SHA256SUMS
          cd dist
          sha256sum --check --ignore-missing SHA256SUMS
          rm SHA256SUMS
      - uses: pypa/gh-action-pypi-publish@release/v1
