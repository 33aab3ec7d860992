#!/usr/bin/env bash
# What the LibreOffice tests need from Debian 12 or 13. Run it as root, after apt-get update.
set -euo pipefail

install() { apt-get install -y -qq --no-install-recommends "$@"; }

# Debian 12's own LibreOffice, 7.4, does not find an add-in's functions in an .xlsx file.
suite=()
if [ "$(. /etc/os-release && echo "$VERSION_CODENAME")" = bookworm ]; then
    suite=(--target-release bookworm-backports)
    mirror() { apt-get indextargets --format '$(REPO_URI)' "$@" | sed -n 1p; }
    if [ -z "$(mirror 'Codename: bookworm-backports')" ]; then
        echo "deb $(mirror 'Codename: bookworm' 'Origin: Debian') bookworm-backports main" \
            >/etc/apt/sources.list.d/pivot-predict-backports.list
        apt-get update -qq
    fi
fi

# German is for the test that the functions keep their names in another language.
install "${suite[@]}" libreoffice-calc libreoffice-l10n-de python3-uno
# For pictures of sheets, as printed and as on screen. Carlito has Calibri's letter widths.
install fonts-crosextra-carlito imagemagick poppler-utils xvfb
