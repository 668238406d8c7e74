#!/usr/bin/env bash
# Packs what ./weft has built, a Java runtime and the engine into one tarball, and prints its path.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
source "$root/scripts/setup.sh"

case "$#:${1:-}" in
  0:) folder=$root/deploy/target ;;
  2:--dir) folder=$2 ;;
  *) fail "usage: ./weft package [--dir DIR]" ;;
esac

[ "$(uname -s)" = Linux ] || fail "the tarball is made only on Linux"
platform=${ENGINE_PLATFORM%-gnu}
name=$("$root/weft" --version | tr ' ' -)
stage=$(mktemp -d "$root/deploy/target/package.XXXXXX")
trap 'rm -rf "$stage"' EXIT
home=$stage/$name
mkdir -p "$folder" "$home"/{bin,lib,engine,deploy,licences}
cd "$root/deploy"

cp src/release/weft "$home/bin"
cp target/weft-deploy.jar target/lib/*.jar "$home/lib"
# Only the benchmarks use these.
rm "$home"/lib/{duckdb_jdbc,jmh-core,jopt-simple}-*.jar
cp "$WEFT_ENGINE" "$home/engine/libchdb.so"
cp -r Dockerfile compose.yaml kubernetes.yaml grafana.json systemd "$home/deploy"
cp -r ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE ../docs "$home"

# Libraries load the jdk.* modules by name, so no tool finds them.
"$JAVA_HOME/bin/jlink" --output "$home/runtime" --no-header-files --no-man-pages --generate-cds-archive \
  --add-modules java.se,jdk.charsets,jdk.httpserver,jdk.jcmd,jdk.jfr,jdk.management,jdk.naming.dns,jdk.net,jdk.security.auth,jdk.unsupported >/dev/null

cp src/release/LICENCES.md "$home/licences/README.md"
cp ../protocols/target/classes/dev/weft/protocols/console/files/licences.txt "$home/licences/console.txt"
log=$(mvn --batch-mode --quiet --file "$root/pom.xml" --projects deploy --also-make -Dquick -Dmaven.test.skip \
  -Dlicences="$home/licences" compile 2>&1) || fail "the licences could not be listed:"$'\n'"$log"

cd "$OLDPWD"
tar --create --directory "$stage" --owner 0 --group 0 --use-compress-program 'gzip --fast' --file "$stage/packed" "$name"
mv "$stage/packed" "$folder/$name-$platform.tar.gz"
readlink -f "$folder/$name-$platform.tar.gz"
