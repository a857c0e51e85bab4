# shellcheck shell=bash
# Finds or installs a JDK 25. Sourced after lab/apt.sh.

# Prints the first of the given folders that holds a JDK 25.
first_jdk() {
  local home
  for home in "$@"; do
    if [ -x "$home/bin/javac" ] && grep -qs '^JAVA_VERSION="25[."]' "$home/release"; then
      echo "$home"
      return
    fi
  done
  return 1
}

find_jdk() {
  local javac
  javac=$(readlink -f "$(command -v javac)" || true)
  first_jdk "${JAVA_HOME:-}" "${javac%/bin/javac}" /usr/lib/jvm/* "$HOME"/.sdkman/candidates/java/* "$1/lib/jvm"
}

install_jdk() {
  local conda package=openjdk-25-jdk-headless
  apt_update
  if apt-cache show "$package" >/dev/null 2>&1; then
    install_missing "$package"
  elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "Installing OpenJDK 25 from conda-forge into $1" >&2
    "$conda" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge 'openjdk=25' >&2
  fi
}

# choose_jdk FOLDER: FOLDER takes conda-forge's JDK where Debian has none.
choose_jdk() {
  find_jdk "$1" >/dev/null || install_jdk "$1"
  if ! JAVA_HOME=$(find_jdk "$1"); then
    echo "There is no JDK 25 here, and Debian packages one only from version 13." >&2
    echo "Set JAVA_HOME to one, or put micromamba or conda on the PATH and it is installed from conda-forge." >&2
    return 1
  fi
  export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH
  echo "Using the JDK in $JAVA_HOME" >&2
}
