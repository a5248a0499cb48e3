#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"

if ! command -v micromamba >/dev/null; then
    apt-get update && apt-get install -y bzip2 ca-certificates curl python3
    curl -fsSL https://conda.anaconda.org/conda-forge/linux-64/micromamba-2.9.0-0.tar.bz2 |
        tar -xj -C /usr/local bin/micromamba
fi
python3 "$source/project/run.py" install
bash "$source/run_autograder" prepare
