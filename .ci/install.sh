# Installs what the stages of .ci/run need, unless it is there already. A need is one of these:
#
#   apt:PACKAGE      a Debian package
#   component:NAME   a component of the Rust toolchain
#   target:TRIPLE    a Rust target
#   openssl, age, go a program that Debian has only in too old a version; it comes from conda-forge
#   sops             a program that Debian lacks, from conda-forge
#   early-openssl    one of the first releases of OpenSSL 3.0, also from conda-forge
#   vectors          the public conformance vectors, which are looked for and never installed

tools=$PWD/target/tools

install_needs() {
    local need packages=()
    for need in $(printf '%s\n' "$@" | sort -u); do
        case $need in
            apt:*) packages+=("${need#*:}") ;;
            component:* | target:*) rustup --quiet "${need%:*}" add "${need#*:}" ;;
            *) "provide_$need" ;;
        esac
    done
    [ ${#packages[@]} = 0 ] || from_apt "${packages[@]}"
}

from_apt() {
    if ! command -v dpkg-query > /dev/null; then
        echo "This is not Debian or Ubuntu, so install the equivalents of these packages yourself: $*"
    elif ! dpkg-query --status "$@" &> /dev/null; then
        local as_root=
        [ "$(id -u)" = 0 ] || as_root=sudo
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
    fi
}

# usage: from_conda PROGRAM PACKAGE...    The program ends up in $tools/PROGRAM/bin.
from_conda() {
    [ ! -x "$tools/$1/bin/$1" ] || return 0
    command -v micromamba > /dev/null || fail "install micromamba, which is needed to get ${*:2}"
    micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "${@:2}"
}

provide_openssl() {
    [ -z "${OPENSSL-}" ] || return 0
    from_conda openssl 'openssl>=3.5'
    export OPENSSL=$tools/openssl/bin/openssl
}

# Ubuntu 22.04 has this release, whose servers can choose a group of TLS 1.3 for TLS 1.2.
provide_early-openssl() { [ -x "$tools/early-openssl/bin/openssl" ] || from_conda early-openssl openssl=3.0.2; }

provide_age() { from_conda age 'age>=1.3' rage; }

provide_sops() { from_conda sops go-sops; }

provide_go() {
    # Go has had crypto/hpke since 1.26.
    if ! go list crypto/hpke &> /dev/null; then
        from_conda go 'go-nocgo>=1.26'
        unset GOROOT
        export PATH=$tools/go/bin:$PATH
    fi
}

# Once the folder is there, a file that is missing from it is a failure too.
provide_vectors() {
    local folder=${KEMKIT_VECTORS:-../shared/vectors}
    if [ -d "$folder" ]; then
        KEMKIT_VECTORS=$(realpath "$folder")
        export KEMKIT_VECTORS KEMKIT_REQUIRE_VECTORS=1
    elif [ -n "${KEMKIT_VECTORS-}${KEMKIT_REQUIRE_VECTORS-}" ]; then
        fail "the conformance vectors are required, but $folder is missing; set KEMKIT_VECTORS to their folder"
    else
        echo "There are no conformance vectors in $folder, so the tests that need them will be skipped."
    fi
}
