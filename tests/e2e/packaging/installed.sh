# shellcheck shell=bash disable=SC2016
# What every installed copy must do. The script that sources this sets `cudnn`, the path of a real libcudnn.so.9.

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
work=$(realpath "$(mktemp -d)")
trap 'rm -rf "$work"' EXIT
unset LD_LIBRARY_PATH CHECKFAIL_RULES
report_file=$work/report.json
# shellcheck source=tests/support/expect.sh
source "$checkout/tests/support/expect.sh"

# CI must not pass by skipping.
skip() {
  echo "skipped: $1"
  [[ ${CI:-} == true ]] && exit 1
  exit 77
}

fail() {
  echo "FAILED: $1"
  exit 1
}

# junk FOLDER SONAME... makes libraries that the loader chooses and then refuses.
junk() {
  local name
  mkdir "$work/$1"
  for name in "${@:2}"; do echo "not a library" >"$work/$1/$name"; done
}

[[ -f ${cudnn:-} ]] || skip "no libcudnn.so.9 lies beside the cuDNN headers"
bwrap --dev-bind / / true || skip "bubblewrap cannot make a namespace here"
cp "$checkout/corpus/pytorch-cuda10-on-ampere.log" "$work/crash.log"
gzip "$work/crash.log"
junk ours libre2.so.9 libelf.so.1 libhs.so.5 libarchive.so.13 libzstd.so.1 liblzma.so.5 libcurl.so.4 libssl.so.3 \
  libcrypto.so.3 libcpp-httplib.so.0.11
junk c++ libstdc++.so.6
junk glibc libc.so.6 libm.so.6 libpthread.so.0 libdl.so.2 libgcc_s.so.1 libz.so.1

# cuDNN may lie inside the checkout, so it is mounted somewhere else.
mounts=()
for file in "$(dirname "$cudnn")"/libcudnn*.so.9; do
  mounts+=(--ro-bind "$(realpath "$file")" "$work/cudnn/${file##*/}")
done

# The mounts of the machine that the programs run on, and the folders that stand for its system's libraries.
machine=(--dev-bind / / --tmpfs "$checkout")
system_libraries=""

# there LD_LIBRARY_PATH COMMAND...
there() {
  bwrap "${machine[@]}" --bind "$work" "$work" "${mounts[@]}" --unshare-net --chdir "$work" --clearenv \
    --setenv LD_LIBRARY_PATH "$1$system_libraries" "${@:2}"
}

# check_installed NAME BIN_FOLDER
check_installed() {
  local name=$1 checkfail=$2/checkfail hostile=$work/glibc:$work/c++:$work/ours
  local load='.probes[] | select(.id == "cudnn.load")'

  ! there "" "$checkfail" "$checkout/corpus/pytorch-cuda10-on-ampere.log" &>/dev/null || fail "the checkout is in reach"

  there "$hostile" "$checkfail" --format json crash.log.gz >"$work/report.json"
  expect "$name: diagnoses a log, whatever LD_LIBRARY_PATH holds" \
    '.causes[0].id == "build.gpu-arch" and .causes[0].confidence == "likely" and .origin.line == 18'

  if [[ -e $checkfail-bot ]]; then
    [[ $(there "$hostile" "$checkfail-bot" --version) == checkfail-bot\ [0-9]* ]] || fail "$name: the bot does not start"
    echo "ok: $name: the bot starts, whatever LD_LIBRARY_PATH holds"
  fi

  there "$work/ours:$work/cudnn" "$checkfail" probe --format json >"$work/report.json"
  expect "$name: loads the real cuDNN" \
    "$load"' | .status == "passed" and (.observations["cudnn.version"] | startswith("9."))
     and (.observations["cudnn.part.ops"] | startswith($work + "/cudnn/"))'
  expect "$name: has every probe" 'all(.probes[]; .detail | test("built with|no probe called|could not start") | not)'

  there "$work/c++:$work/ours:$work/cudnn" "$checkfail" probe cudnn.load --format json >"$work/report.json"
  expect "$name: cuDNN gets the user's libstdc++, and not one of the probe's" \
    "$load"' | .status == "failed" and (tostring | contains($work + "/c++/libstdc++.so.6"))'

  there "$hostile" "$checkfail" probe host --format json >"$work/report.json"
  expect "$name: says so when LD_LIBRARY_PATH breaks glibc itself" \
    '.probes[0] | .status == "skipped" and (.detail | contains($work + "/glibc/"))'
}

check_contents() {
  local name=$1 prefix=$2 file
  for file in bin/checkfail bin/checkfail-probe share/bash-completion/completions/checkfail \
    share/doc/checkfail/{LICENSE,docs/usage.md,third-party/{re2.txt,glibc.txt,elfutils.txt,common-licenses/LGPL-2.1}}; do
    [[ -s $prefix/$file ]] || fail "$name lacks $file"
  done
  compgen -G "$prefix/share/man/man1/checkfail.1*" >/dev/null || fail "$name lacks the man page"
  compgen -G "$prefix/share/zsh/*/_checkfail" >/dev/null || fail "$name lacks the zsh completion"
  echo "ok: $name: holds the manual, the completions and the licences"
}

# These three leave the programs in $work/venv/bin, "$work/moved here/bin" and $work/deb/usr/bin.
check_wheel() {
  /usr/bin/python3 -m venv --without-pip "$work/venv"
  "$2" --python "$work/venv/bin/python" install --quiet --no-index "$1"
  [[ $(head -c 4 "$work/venv/bin/checkfail") == $'\x7fELF' ]] || fail "the wheel's checkfail is a wrapper"
  check_contents wheel "$work/venv"
  check_installed wheel "$work/venv/bin"
}

check_tarball() {
  mkdir "$work/moved here" "$work/links"
  tar -xf "$1" -C "$work/moved here" --strip-components 1
  check_contents tarball "$work/moved here"
  ln -s "$work/moved here"/bin/checkfail* "$work/links"
  rm "$work/links/checkfail-probe" # It must be found beside the program, not beside a link to that.
  check_installed tarball "$work/links"
}

check_deb() {
  [[ $(dpkg-deb --field "$1" Depends) == *libc6* ]] || fail "the .deb does not depend on libc6"
  ! dpkg-deb --contents "$1" | grep -v '^[-d]rw[-x]r-[-x]r-[-x] root/root' || fail "the .deb has odd modes or owners"
  dpkg-deb --extract "$1" "$work/deb"
  [[ -s $work/deb/usr/share/zsh/vendor-completions/_checkfail ]] || fail "Debian's zsh would not find the completion"
  check_contents .deb "$work/deb/usr"
  check_installed .deb "$work/deb/usr/bin"
}

# Prints the path of a pip that is new enough to install into another environment.
make_pip() {
  /usr/bin/python3 -m venv "$work/pip"
  echo "$work/pip/bin/pip"
}
