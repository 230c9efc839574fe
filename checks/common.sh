# What the checks share. They source it, and so run in this folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
fail() { echo "$(basename "$0"): $*" >&2; exit 1; }

[ ! -d ../../shared/vectors ] || export KEMKIT_VECTORS=${KEMKIT_VECTORS:-$(cd ../../shared/vectors && pwd)}

# One optimized build for x86-64 serves valgrind and Bochs. Bochs takes only a static program, and each
# cfg has an effect in its own tool alone.
x86=x86_64-unknown-linux-musl
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_MUSL_RUSTFLAGS='-C relocation-model=static --cfg kemkit_bochs --cfg kemkit_memcheck'
arm=aarch64-unknown-linux-musl
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_LINKER=rust-lld CARGO_TARGET_AARCH64_UNKNOWN_LINUX_MUSL_RUNNER=qemu-aarch64
thumb=thumbv7em-none-eabihf

# Builds for a target, in the release profile or the one named. The tests change what their dependencies
# are built with, so a build that leaves them out would be another one.
build() {
    case $1:${2:-release} in
        "$thumb":*) what=(-p embedded) ;;
        *:release) what=(--bins --tests) ;;
        "$x86":*) what=(--bin memcheck --test residue) ;;
        *) what=(--bin memcheck) ;;
    esac
    cargo build --locked --quiet --profile "${2:-release}" --target "$1" "${what[@]}"
}

# Runs the known answers and the kernels' tests on a target, with the slowest cut to a sample.
emulated_tests() {
    KEMKIT_EMULATED=1 cargo test --locked --quiet --release --target "$1" "${@:2}" \
        --test conformance --test vectors --test csidh --test keccak --test lattice --test poly1305 --test ring --test x25519 -- --skip ten_thousand --skip opposite_exponents
}

# Compares the instructions that kemkit-bounds describes with those of a target.
proofs_match_the_cpu() {
    cargo test --locked --quiet --manifest-path ../crates/kemkit-bounds/Cargo.toml --target-dir target \
        --target "$1" --lib -- --exact proofs::fidelity::single_values_give_this_cpus_results_bit_for_bit | grep ' 1 passed'
}
