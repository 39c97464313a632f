#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. The image's own Python is too old.
set -euo pipefail
umask 022 # students' code runs as another user, who must be able to import the libraries
cd "${AUTOGRADER:-/autograder}"

apt-get update
apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-pip
python3 -m pip install --no-cache-dir --target installer uv

export UV_PYTHON_INSTALL_DIR="$PWD/python" UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1
installer/bin/uv venv --managed-python --python "$(cat source/.python-version)" venv
# torch comes first and from its own index, or it would bring 5 GB of CUDA.
installer/bin/uv pip install --python venv --requirements source/torch.txt \
  --default-index "${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}"
installer/bin/uv pip install --python venv --requirements source/requirements.txt
rm -r installer

chmod -R go+rX source
venv/bin/python -m compileall -q source
