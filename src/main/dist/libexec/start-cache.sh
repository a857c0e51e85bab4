# shellcheck shell=sh disable=SC2154 # the launcher sets home, java and build
# The launcher's part that finds and records the JVM's AOT cache. A cache's name has a checksum of what it was recorded
# from and one of its content, because the JVM would run the classes of a stale cache, and can crash on a damaged one.

cache_dir=${NVMEOF_CACHE_DIR:-${CACHE_DIRECTORY:-}}
if [ -z "$cache_dir" ] && [ -n "${XDG_CACHE_HOME:-${HOME:-}}" ]; then
  cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/nvmeof-target
  # The service's user has the state folder for its home.
  state_dir=${NVMEOF_STATE_DIR:-/var/lib/nvmeof-target}
  case $cache_dir in "${state_dir%/}"/*) cache_dir= ;; esac
fi
case $cache_dir in
  off) cache_dir= ;;
  '' | /*) ;;
  *) cache_dir=$PWD/$cache_dir ;;
esac

checksum() { cksum | tr ' ' -; }

# The start of the name of this JDK's and this release's cache. The libraries have their versions in their names.
cache_prefix() {
  jdk=$(readlink -f "$java")
  jdk=${jdk%/*/*}
  printf '%s/nvmeof-start-' "$cache_dir"
  {
    echo "$build"
    stat -Lc '%n %s %Y' "$jdk/lib/modules" "$jdk/lib/server/libjvm.so" "$home"/lib/*.jar "$home"/lib/*/*.jar "$home"/lib/lib/*/*.jar || :
    cat "$home/conf/jvm.options" "$home"/lib/*/*.jar
  } 2>/dev/null | checksum
}

# is_ours PATH TYPE: a cache holds code, so a file or folder that another user has made or may change does not count.
is_ours() {
  [ -n "$(find "$1" -prune -type "$2" \( -user 0 -o -user "$(id -u)" \) ! -perm /022 2>/dev/null)" ]
}

# Sets cache. Whoever may write to the folder could swap the file once it has been checked.
find_cache() {
  prefix=$(cache_prefix)
  is_ours "$cache_dir/." d || return 1
  for cache in "$prefix"-*.aot; do
    if is_ours "$cache" f && [ -r "$cache" ] && [ "$cache" = "$prefix-$(checksum <"$cache").aot" ]; then
      return 0
    fi
  done
  return 1
}

# With these options the JVM would not start beside a cache, or would drop the JDK's own archive along with it.
options_suit_cache() {
  ! echo " ${JAVA_OPTS:-} ${JDK_JAVA_OPTIONS:-} ${JAVA_TOOL_OPTIONS:-} ${_JAVA_OPTIONS:-} " | grep -Eq \
    -e 'AOT|Shared|ArchiveClasses|DynamicDump|DumpLoadedClassList|-Xshare|-Xbootclasspath|[[:space:]]@|OptionsFile|-XX:Flags' \
    -e '\+UseZGC|-XX:-UseComp(act|ressed)|ObjectAlignment|ErgoHeapSizeLimit|-javaagent|-agent(lib|path)|[[:space:]]--[a-z]' \
    -e '-Dcom\.sun\.management|FlightRecord|-Djava\.system\.class\.loader' \
    -e '(-Xm[sx]|HeapSize=)((3[2-9]|[4-9][0-9]|[0-9]{3,})[gG]|(3[2-9]|[4-9][0-9]|[0-9]{3,})[0-9]{3}[mM]|[0-9]+[tT])'
}

may_record() {
  (umask go-w && mkdir -p "$cache_dir") 2>/dev/null && [ -w "$cache_dir" ] && is_ours "$cache_dir/." d
}

# The rehearsal gets none of the user's settings, options or files.
rehearse() {
  (cd "$work" && env -i LANG=C.UTF-8 "NVMEOF_STATE_DIR=$work/state" timeout --foreground -s KILL 600 \
    "$java" "@$home/conf/jvm.options" -Xmx256m "-Djava.io.tmpdir=$work" \
    -Xlog:aot=error -XX:AOTConfiguration=recording "$@" -jar "$home/lib/quarkus-run.jar") >>"$work/log" 2>&1 9<&- ||
    fail "cannot record the cache: $(tail -n 5 "$work/log")"
}

record_cache() {
  [ -n "$cache_dir" ] || fail 'there is no folder for the cache; set NVMEOF_CACHE_DIR'
  may_record || fail "cannot write to $cache_dir, or another user can; set NVMEOF_CACHE_DIR"
  exec 9<"$cache_dir"
  flock 9
  ! find_cache || return 0
  # If memory runs out, this goes before the target.
  echo 1000 2>/dev/null >/proc/self/oom_score_adj || :
  case $java in /*) ;; *) java=$PWD/$java ;; esac
  work=$cache_dir/nvmeof-start-recording
  rm -rf "$work" "$cache_dir"/nvmeof-start-*.aot
  mkdir -m 700 "$work"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 143' INT TERM

  # Machine code would suit only this processor, and the rehearsal's profile would mislead the compilers about real load.
  set -- -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTStubCaching -XX:-AOTRecordTraining
  rehearse "$@" -XX:AOTMode=record -XX:TieredStopAtLevel=1 -Dnvmeof.rehearsal=true
  rehearse "$@" -XX:AOTMode=create -XX:AOTCache=cache
  [ "$prefix" = "$(cache_prefix)" ] || fail 'cannot record the cache: the JDK or the package has changed meanwhile'
  chmod 644 "$work/cache"
  mv "$work/cache" "$prefix-$(checksum <"$work/cache").aot"
}
