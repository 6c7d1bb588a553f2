# What the scripts in this folder share. They need Debian or Ubuntu, rustup and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

built=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

step() {
  printf '\n== %s\n' "$*"
  "$@"
}

install_packages() {
  local missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs packages from conda-forge into the folder that is named first, unless it is there.
conda_forge() {
  [[ -d $1 ]] || micromamba create --yes --quiet --channel conda-forge --prefix "$@"
}
