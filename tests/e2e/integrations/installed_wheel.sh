#!/usr/bin/env bash
# Installs the wheel in a fresh environment outside the checkout, and there runs this folder's tests against real pytest,
# Jupyter and MCP clients: installed_wheel.sh BUILD_DIR [PYTEST_ARGUMENT...]
set -euo pipefail

here=$(realpath "$(dirname "$0")")
checkout=$(realpath "$here/../../..")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH CHECKFAIL_RULES

/usr/bin/python3 -m venv "$work/venv"
"$here/../packaging/make_wheel.sh" "$1" "$work/venv/bin/pip" "$work/wheel"
"$work/venv/bin/pip" install --quiet --no-compile "$work"/wheel/*.whl --requirement "$here/requirements.txt"
mkdir "$work/tests"
cp "$here"/*.py "$work/tests"
cd "$work/tests"
# The environment is not activated, as it is not for most kernels and assistants.
CHECKOUT=$checkout "$work/venv/bin/python" -m pytest --quiet --basetemp "$work/tmp" "${@:2}"
