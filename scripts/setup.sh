# shellcheck shell=bash
# Sourced by the scripts beside it. Moves to the project's root, installs what is missing, saying first what,
# and sets JAVA_HOME to a JDK 25.
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." || exit
# shellcheck source=../lab/apt.sh
. lab/apt.sh
# shellcheck source=../lab/cache.sh
. lab/cache.sh
# shellcheck source=jdk.sh
. scripts/jdk.sh

choose_jdk "$cache/jdk"
install_missing maven
lab/prepare
