# The stages of .ci/run. Each is one call of `stage`, and a function named run_NAME.

stages=()
declare -A queue needs description

# usage: stage NAME QUEUE DESCRIPTION [NEED]...
# The stages of a queue share a build folder, so a whole run takes them in order. It runs the queues side
# by side and then the queue `last`, and leaves out the queue `on-request`. install.sh lists the kinds of need.
stage() {
    stages+=("$1")
    queue[$1]=$2 description[$1]=$3 needs[$1]=${*:4}
}

x86=x86_64-unknown-linux-musl arm=aarch64-unknown-linux-musl thumb=thumbv7em-none-eabihf
windows=x86_64-pc-windows-gnu macos=aarch64-apple-darwin
lint() { cargo clippy --locked --quiet "$@" -- -D warnings; }

stage format debug 'rustfmt, in every workspace' component:rustfmt
run_format() {
    for workspace in . bench checks fuzz interop; do
        (cd $workspace && cargo fmt --all --check)
    done
    rustfmt --check --edition 2024 checks/bochs/kernel.rs
}

stage lint debug 'clippy, on the crates' component:clippy apt:build-essential
run_lint() { lint --all-targets --workspace --all-features; }

stage lint-tools debug 'clippy, on bench, checks, fuzz and interop' component:clippy apt:build-essential target:$thumb
run_lint-tools() {
    # In one folder, the workspaces share their macros and the build of aws-lc.
    export CARGO_TARGET_DIR=$PWD/target
    # The McEliece, FrodoKEM, round-3 and MLS peers take minutes to build, and are one short file of ours each.
    (cd bench && lint --all-targets --workspace --exclude round3-peers --exclude mceliece-peers --exclude frodo-peers --exclude group-peers)
    (cd fuzz && lint --all-targets --workspace)
    (cd interop && lint --all-targets --workspace)
    (cd checks && lint --all-targets -p checks -p module -p snapshot --test miri)
    (cd checks && lint -p embedded --target $thumb)
}

stage report debug "the verdicts, charts and page of the papers' benchmark"
run_report() { (cd bench && CARGO_TARGET_DIR=../target cargo test --locked --quiet -p report); }

stage lint-targets separate 'clippy, on the kernels for Arm and WebAssembly, and on each feature without std' component:clippy target:{$arm,$thumb,wasm32-wasip1}
run_lint-targets() {
    export CARGO_TARGET_DIR=$PWD/target/other-targets
    lint --no-default-features -p kemkit-kernels --features std --target $arm
    CARGO_TARGET_WASM32_WASIP1_RUSTFLAGS='-C target-feature=+simd128' lint -p kemkit-kernels --features chacha20,x25519 --target wasm32-wasip1
    for features in '' etm,xwing alloc alloc,etm frodo csidh mkem nist_curves ntru saber keyfile,hpke,kem_0_3,frodo,mceliece,mkem,saber; do
        lint --no-default-features -p kemkit --features "$features" --target $thumb
    done
}

stage lint-ports separate 'clippy, on the crates and their tests, for Windows and macOS' component:clippy target:{$windows,$macos}
run_lint-ports() {
    export CARGO_TARGET_DIR=$PWD/target/other-targets
    # In one call, Cargo would give each target the other's features of libcrux.
    for target in $windows $macos; do
        lint --all-targets --workspace --all-features --target $target
    done
}

stage api debug 'the public API against api/, and the links in its documentation' apt:build-essential
run_api() { checks/api; }

stage test debug 'cargo test, on each back end of this CPU' vectors
run_test() { cargo test --locked; }

stage examples debug 'each example of the kemkit crate'
run_examples() {
    shopt -s nullglob
    local examples=(crates/kemkit/examples/{*.rs,*/main.rs})
    [ ${#examples[@]} != 0 ] || fail "crates/kemkit/examples has no examples"
    cargo build --locked --quiet --all-targets # This is how `cargo test` builds it, so that the two share.
    for path in "${examples[@]}"; do
        name=$(basename "${path%/main.rs}" .rs)
        echo "$name:"
        "target/debug/examples/$name"
    done
}

stage openssl debug 'keys and handshakes with OpenSSL and stock rustls' apt:build-essential openssl
run_openssl() { interop/openssl; }

stage provider debug "the OpenSSL provider as installed, with an early OpenSSL, Debian's and the newest" \
    apt:{binutils,build-essential,libssl-dev,openssl,valgrind} openssl early-openssl
run_provider() {
    cargo build --locked --quiet --all-targets # This is how `cargo test` builds it, so that the two share.
    OPENSSL=$tools/early-openssl/bin/openssl crates/kemkit-openssl/check
    OPENSSL=/usr/bin/openssl crates/kemkit-openssl/check
    crates/kemkit-openssl/check
}

stage provider-peers debug 'the provider in nginx, HAProxy, curl and Python, against Go, rustls and OpenSSL' \
    apt:{build-essential,curl,haproxy,libssl-dev,nginx-light,openssl,python3} openssl go
run_provider-peers() { interop/provider; }

stage tunnel debug 'the tunnel with Redis, nginx, HAProxy, a Prometheus parser and systemd' \
    apt:{haproxy,nginx-light,python3-prometheus-client,python3-pytest,redis-server,systemd}
run_tunnel() { interop/tunnel; }

stage age debug "files with Go's age and rage" apt:{bsdutils,jq} age
run_age() {
    PATH=$tools/age/bin:$PATH interop/age
    PATH=$tools/age/bin:$PATH interop/age-moving
}

stage packaging debug 'the tarball and the .deb, made from the debug programs' apt:{binutils,musl} age
run_packaging() {
    cargo build --locked --quiet --all-targets # This is how `cargo test` builds it, so that the two share.
    dist/check-packaging
}

stage teams debug "a team of 200 in Go's age, rage and sops" apt:jq age sops
run_teams() { PATH=$tools/age/bin:$tools/sops/bin:$PATH interop/teams; }

stage hpke debug "HPKE messages with Go's crypto/hpke and the hpke crate" go
run_hpke() { interop/hpke; }

stage round3 debug 'Saber and NTRU with the pqcrypto crates' apt:build-essential
run_round3() { interop/round3; }

stage c debug 'the C library, as installed' apt:{binutils,build-essential,cbindgen-web,pkg-config,valgrind}
run_c() {
    cargo build --locked --quiet --all-targets # This is how `cargo test` builds it, so that the two share.
    crates/kemkit-c/check
}

stage python debug 'the Python package, with ruff and mypy' component:{clippy,rustfmt}
run_python() { CARGO_TARGET_DIR=$PWD/target crates/kemkit-py/check; }

stage javascript separate 'the npm package as installed, in Node and Chromium, with Biome and tsc' \
    apt:chromium component:{clippy,rustfmt} target:wasm32-unknown-unknown vectors
run_javascript() { crates/kemkit-js/check; }

stage avx512 release 'the AVX-512 kernels and their constant time, in Bochs if this CPU lacks them' \
    apt:{binutils,bochs,bochs-term,bochsbios,vgabios} target:{$x86,x86_64-unknown-none} vectors
run_avx512() { checks/avx512; }

stage constant-time release 'no branch or address from a secret, under valgrind' apt:valgrind target:$x86
run_constant-time() { checks/constant-time; }

stage aarch64 release 'the known answers on 64-bit Arm, in qemu' apt:qemu-user target:$arm vectors
run_aarch64() { checks/aarch64; }

stage footprint release "a Cortex-M4's build with no allocator, and the limit on the stack" apt:qemu-user target:{$x86,$arm,$thumb}
run_footprint() { checks/footprint; }

stage wasm release 'constant time, wiping and the known answers, in WebAssembly' apt:wabt target:wasm32-{unknown-unknown,wasip1} vectors
run_wasm() { checks/wasm; }

stage divisions release 'no division in the compiled code, on three architectures' apt:llvm target:{$x86,$arm,$thumb}
run_divisions() { checks/divisions; }

stage packages separate 'the packages with the oldest Rust, and their command on older CPUs' apt:{build-essential,jq,qemu-user}
run_packages() {
    checks/packages
    checks/old-cpus
}

stage fuzz separate 'each fuzz target, for three seconds' apt:build-essential
run_fuzz() { fuzz/run 3; }

stage languages last 'one group of the command, Python and Node, with the builds of `python` and `javascript`'
run_languages() { interop/groups; }

stage wine on-request 'the Windows build under Wine, against the Linux one' \
    apt:{gcc-mingw-w64-x86-64-win32,jq,wine64} target:$windows age vectors
run_wine() { PATH=$tools/age/bin:$PATH checks/wine; }

stage dist on-request "a release's files, built and then installed where there is no Rust; it needs root"
run_dist() {
    dist/build
    dist/check
}
