#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install --yes python3 python3-venv libseccomp2
fi

umask 022
tools="$(mktemp -d)"
trap 'rm -rf "$tools"' EXIT
python3 -m venv "$tools"
"$tools/bin/python" -m pip install --quiet --disable-pip-version-check uv
uv="$tools/bin/uv"

# Grade on the newest Python that students may have, so that nothing they use is missing.
version=3.13
# Fetch it to a folder that every user can read. One that the image already has could be in root's home.
export UV_PYTHON_INSTALL_DIR="$root/python" UV_PYTHON_PREFERENCE="${UV_PYTHON_PREFERENCE:-only-managed}"
if ! "$uv" python find --system "$version" >/dev/null 2>&1; then
    "$uv" python install --no-bin --compile-bytecode "$version"
fi

"$uv" venv --quiet --clear --python "$version" "$root/venv"
"$uv" pip install --quiet --compile-bytecode --link-mode copy --python "$root/venv/bin/python" \
    --constraint "$root/source/constraints.txt" "$root"/source/wheels/*.whl

# Without Landlock, student code runs as a separate user: it needs the environment, and must not see the answers.
chmod 711 "$root"
chmod 700 "$root/source" "$root"/venv/lib/python3*/site-packages/rlgrader
