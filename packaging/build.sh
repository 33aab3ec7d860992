#!/usr/bin/env bash
# Build dist/pivot-predict-setup.exe, on Linux with Python 3.11 or later and NSIS (Debian's nsis).
# Options go to installer.py.
set -euo pipefail
here=$(dirname "$0")
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check py-rattler uv
"$tools/bin/python" "$here/installer.py" "$@"
