# shellcheck shell=bash
# Installs Debian packages, saying first which. Sourced by the set-up scripts.

debian_codename() {
  # shellcheck source=/dev/null
  (. /etc/os-release && echo "${VERSION_CODENAME:-}")
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

apt_update() {
  # One unreachable third-party source fails the whole update; the install that follows is the real check.
  as_root apt-get update -qq || true
}

apt_install() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends "$@" >/dev/null
}

# install_missing PACKAGE...
install_missing() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "This set-up needs Debian 12 or 13: there is no apt-get here." >&2
    return 1
  fi
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing Debian packages: ${missing[*]}" >&2
  apt_update
  apt_install "${missing[@]}"
}
