#!/usr/bin/env bash
# What the Excel tests need from the system: Wine, and npm to fetch the OOXML validator.
# Windows Python comes from conda-forge through py-rattler, a test dependency.
set -euo pipefail

packages=(wine wine64)
command -v npm >/dev/null || packages+=(nodejs npm)
apt-get install -y -qq --no-install-recommends "${packages[@]}"
