# Set-up shared by ./weft and ./verify. Sourcing it exports JAVA_HOME (a JDK 25) and WEFT_ENGINE
# (the embedded ClickHouse library), or stops with one line that says what to install.

ENGINE_VERSION=26.7.3-stable.1

# The makers' build for each platform. Only the first has been run, and only its checksum is
# pinned; npm checks the others against the registry's own.
ENGINE_SHA256=
case "$(uname -sm)" in
  "Linux x86_64")
    ENGINE_PLATFORM=linux-x64-gnu
    ENGINE_SHA256=c0d32b129e988f2b9a9a31c9141aecf5e1e2453f9a079efc4d36ab8e3f92b2ad
    ;;
  "Linux aarch64") ENGINE_PLATFORM=linux-arm64-gnu ;;
  "Darwin arm64") ENGINE_PLATFORM=darwin-arm64 ;;
  "Darwin x86_64") ENGINE_PLATFORM=darwin-x64 ;;
  *) ENGINE_PLATFORM= ;;
esac

fail() {
  echo "weft: $1" >&2
  exit 1
}

require() {
  command -v "$1" >/dev/null || fail "$1 is missing; install it with: $2"
}

find_jdk() {
  local on_path home
  on_path=$(readlink -f "$(command -v javac)" 2>/dev/null || true)
  for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /usr/lib/jvm/*/lib/jvm \
    "$HOME"/.sdkman/candidates/java/* "$HOME"/.jdks/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if [ -x "$home/bin/javac" ] && grep -qs '^JAVA_VERSION="25[."]' "$home/release"; then
      export JAVA_HOME=$home
      return
    fi
  done
  fail "JDK 25 is missing; install it with: sudo apt install openjdk-25-jdk-headless (or set JAVA_HOME to one)"
}

# The library is 566 MB, so every checkout shares one copy in the user's cache.
fetch_engine() {
  [ -z "${WEFT_ENGINE:-}" ] || return 0
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/weft/engine-$ENGINE_VERSION package=@chdb/lib-$ENGINE_PLATFORM download
  export WEFT_ENGINE=$folder/libchdb.so
  [ ! -f "$WEFT_ENGINE" ] || return 0
  [ -n "$ENGINE_PLATFORM" ] ||
    fail "no engine is pinned for $(uname -sm); set WEFT_ENGINE to libchdb $ENGINE_VERSION for this machine"
  [ -n "$ENGINE_SHA256" ] || echo "weft: Weft has never been run on $(uname -sm); see docs/install.md" >&2
  echo "weft: fetching the ClickHouse engine (about 180 MB, once)" >&2
  mkdir -p "$folder"
  download=$(mktemp -d "$folder/download.XXXXXX")
  (
    trap 'rm -rf "$download"' EXIT
    cd "$download"
    npm pack --silent "$package@$ENGINE_VERSION" >/dev/null || fail "npm could not fetch $package"
    [ -z "$ENGINE_SHA256" ] || echo "$ENGINE_SHA256  $(echo ./*.tgz)" | sha256sum --check --status ||
      fail "the fetched $package does not have the pinned checksum"
    tar -xzf ./*.tgz package/libchdb.so
    mv package/libchdb.so "$WEFT_ENGINE"
  )
}

find_jdk
require mvn "sudo apt install maven"
require npm "sudo apt install npm"
fetch_engine
