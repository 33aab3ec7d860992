#!/usr/bin/env bash
# What the Excel tests need from the system: Wine, NSIS, and npm for the OOXML validator.
# Windows Python comes from conda-forge through py-rattler, a test dependency.
set -euo pipefail

packages=(nsis wine wine64)
command -v npm >/dev/null || packages+=(nodejs npm)
apt-get install -y -qq --no-install-recommends "${packages[@]}"
