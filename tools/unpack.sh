#!/usr/bin/env bash
# Downloads packages from apt's sources, and unpacks each into FOLDER/PACKAGE. It needs no root and
# writes nothing outside FOLDER: tools/unpack.sh FOLDER [--source] PACKAGE...
set -euo pipefail
mkdir -p "$1"
cd "$1"
shift

work=$PWD/.apt
rm -rf "$work"
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial"
# The hooks of an update belong to the system: they empty its cache and refresh its databases.
echo '#clear APT::Update;' >"$work/no-hooks.conf"

# The system's sources, keys and proxies, but lists of its own, since an image often has none.
private_apt() {
  apt-get -qq -c "$work/no-hooks.conf" -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" \
    -o Dir::Cache::pkgcache=pkgcache.bin -o Dir::State::status=/dev/null \
    -o Acquire::Languages=none -o Acquire::Retries=2 "$@" </dev/null
}

# A development package pins the one with its shared library, whose name varies with the release.
# That is taken even if the system has it, since the links in the first lead to it by a relative path.
download() (
  mkdir "$work/$1" && cd "$work/$1" || return
  local name=$1 pinned
  # One without headers, such as libjpeg-dev, only names the release's real one.
  while private_apt download "$name" || return; do
    dpkg-deb --field "$name"_*.deb Depends | tr , '\n' >depends.txt # <(...) would need /proc
    [[ $(dpkg-deb --contents "$name"_*.deb) != *usr/include/* ]] || break
    name=$(sed -n 's/^ *\([^ ]*-dev\)\( .*\)\?$/\1/p;T;q' depends.txt)
    [[ $name ]] || break
  done
  sed -n 's/^ *\([^ ]*\) (= \([^)]*\))$/\1=\2/p' depends.txt >pinned.txt
  mapfile -t pinned <pinned.txt
  ((${#pinned[@]} == 0)) || private_apt download "${pinned[@]}"
)

# A system seldom lists the sources of its packages, but they are in the same places.
if [[ $1 == --source ]]; then
  shift
  mkdir "$work/parts"
  sed -n 's/^deb /deb-src /p' /etc/apt/sources.list /etc/apt/sources.list.d/*.list \
    >"$work/parts/all.list" 2>/dev/null || true
  sed -s "s/^Types:.*/Types: deb-src/;\$G" /etc/apt/sources.list.d/*.sources \
    >"$work/parts/all.sources" 2>/dev/null || true
  echo "Dir::Etc { sourcelist \"/dev/null\"; sourceparts \"$work/parts\"; };" >>"$work/no-hooks.conf"
  private_apt update || true
  (cd "$work" && private_apt source --download-only "$@")
  for package; do dpkg-source --no-copy --extract "$work/$package"_*.dsc "$package" &>/dev/null; done
  exit
fi

private_apt update || true # one broken source need not spoil the others
status=0
for package; do
  if download "$package"; then
    for archive in "$work/$package"/*.deb; do dpkg-deb --extract "$archive" "$package"; done
  else
    status=1
  fi
done
exit $status
