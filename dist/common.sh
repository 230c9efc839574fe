# What the release's scripts share. They source it, and so run in the checkout's root.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."
fail() { echo "dist/$(basename "$0"): $*" >&2; exit 1; }
source .ci/install.sh

umask 022
export LC_ALL=C.UTF-8 TZ=UTC PIP_DISABLE_PIP_VERSION_CHECK=1
checkout=$PWD out=$PWD/target/dist work=$PWD/target/dist-work
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
declare -A debian_arch=([x86_64]=amd64 [aarch64]=arm64)
all_parts=({static,deb,wheel}-{x86_64,aarch64} npm)

# Sets `parts` from a script's arguments. A name without a CPU stands for both, and no name for everything.
choose_parts() {
    local name part before
    parts=()
    [ $# != 0 ] || parts=("${all_parts[@]}")
    for name; do
        before=${#parts[@]}
        for part in "${all_parts[@]}"; do
            [[ $name != "$part" && $name != "${part%-*}" ]] || parts+=("$part")
        done
        [ ${#parts[@]} = "$before" ] || continue
        [[ $name = -h || $name = --help ]] || echo "There is no part '$name'."
        echo "usage: dist/$(basename "$0") [PART]..."
        echo "The parts are ${all_parts[*]}."
        echo "A name without a CPU stands for both, and no name for everything."
        [[ $name = -h || $name = --help ]] && exit || exit 2
    done
    [ "$(uname -sm)" = "Linux x86_64" ] || fail "this needs Linux on x86-64"
}

# usage: for_each_part VERB    Calls VERB_static, VERB_deb or VERB_wheel with the CPU, or VERB_npm.
for_each_part() {
    local part
    for part in "${parts[@]}"; do
        echo "== $1 $part"
        "$1_${part%-*}" "${part#*-}"
    done
}

# usage: artefact KIND [CPU]    Prints the path of a part's file.
artefact() {
    case $1 in
        static) echo "$out/kemkit-$version-$2-linux.tar.gz" ;;
        deb) echo "$out/kemkit_$version-1_${debian_arch[$2]}.deb" ;;
        wheel) echo "$out/kemkit-$version-cp311-abi3-manylinux2014_$2.manylinux_2_17_$2.whl" ;;
        npm) echo "$out/kemkit-$version.tgz" ;;
    esac
}

# Installs Python programs for this release alone, and puts them on the PATH.
from_pip() {
    [ -x "$work/venv/bin/pip" ] || python3 -m venv "$work/venv"
    PATH=$work/venv/bin:$PATH
    pip install --quiet --no-compile "$@"
}

# Makes an empty folder, in the place of any that is there.
fresh() { rm -rf "$1" && mkdir -p "$1"; }
