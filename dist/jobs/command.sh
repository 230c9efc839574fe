# The installed command's main jobs. Each works in the current folder, and takes the words that run `kemkit`.

# Agrees on a secret, encrypts a file that is large enough to be shared among threads, and runs a key exchange.
command_works() {
    [ "$("$@" --version)" = "kemkit $version" ] || fail "the command is not version $version"
    "$@" keygen -o alice
    "$@" keygen -a mKEM-768-X25519 -o bob
    "$@" keygen -o carol
    ! cmp --silent alice.pub carol.pub || fail "two new keys are the same"

    "$@" encaps alice.pub -o ciphertext > secret
    grep -qxE '[0-9a-f]{64}' secret
    "$@" decaps alice ciphertext | cmp - secret

    head --bytes 4M /dev/urandom > plain
    "$@" encrypt -r alice.pub -r bob.pub -o plain.age plain
    "$@" decrypt -i alice plain.age | cmp - plain
    "$@" decrypt -i bob plain.age | cmp - plain
    ! "$@" decrypt -i carol plain.age &> /dev/null || fail "a key that is no recipient opened the file"

    # The server's side runs on a thread, whose stack is smaller than the main one's.
    "$@" kex --kem FrodoKEM-1344-SHAKE --kem X-Wing --auth all --rounds 1 > exchanges
    grep -q '^all  *FrodoKEM-1344-SHAKE' exchanges
    # A build that has lost its vector code would still give the right answers.
    grep -qE 'on the (avx|neon).* back end' exchanges || fail "the command chose no vector back end"
}

# usage: plugin_works FOLDER KEMKIT...
# Go's age finds the plugin in the folder, and in no other. This uses the files of `command_works`.
plugin_works() {
    local age=$tools/age/bin/age folder=$1 recipient
    shift
    recipient=$("$@" pubkey bob --age)
    "$@" convert bob --form age -o bob.identity
    PATH=$folder "$age" --decrypt --identity bob.identity plain.age | cmp - plain
    PATH=$folder "$age" --recipient "$recipient" --output by-age.age plain
    "$@" decrypt -i bob by-age.age | cmp - plain
    ! PATH=$PWD "$age" --decrypt --identity bob.identity plain.age &> /dev/null || fail "age did without the plugin"
}

# usage: notices_are_in FOLDER
notices_are_in() {
    cmp "$1/LICENSE-MIT" "$checkout/LICENSE-MIT"
    cmp "$1/LICENSE-APACHE" "$checkout/LICENSE-APACHE"
    grep -q '^zeroize [0-9.]*: ' "$1/NOTICES" || fail "$1/NOTICES lacks a crate that is linked in"
    grep -q 'Rust Standard Library' "$1/NOTICES-RUST.html" || fail "$1 lacks the standard library's notices"
}
