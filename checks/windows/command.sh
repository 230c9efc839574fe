# The part of checks/wine that runs the command. Wine gives a file the mode that its access list stands for,
# except that the user's rights go to the Unix group too. So the bits for others show whether a file is private.

win() { $wine "$exe" "$@"; }
lin() { "$linux" "$@"; }
# Runs a command, and shows its notes only if it fails.
quietly() { "$@" 2> "$work/notes" || { cat "$work/notes" >&2; return 1; }; }
# usage: refuses CAUSE COMMAND...
refuses() {
    local status=0
    "${@:2}" 2> "$work/notes" || status=$?
    [[ $status = [12] ]] && grep -q -- "$1" "$work/notes" || fail "${*:2} gave status $status: $(< "$work/notes")"
}
is_private() { [[ $(stat --format %A "$1") = -rw????--- ]]; }
is_public() { [[ $(stat --format %A "$1") = -rw?r??r?? ]]; }

# Starts a server, and sets $address from the line that it prints.
serve() {
    local log
    log=$(mktemp -p "$work")
    "$@" &> "$log" &
    for _ in $(seq 600); do
        address=$(grep -m1 -o '127\.0\.0\.1:[0-9]*' "$log" | head -n1) && return
        sleep 0.1
    done
    fail "$* did not start: $(< "$log")"
}

# In each of these, one system's command is $1 and the other's is $2.
keys() {
    for algorithm in X-Wing ML-KEM-768 mKEM-768-X25519; do
        quietly $1 keygen -a $algorithm -o $algorithm
        is_private $algorithm
        is_public $algorithm.pub
        $2 pubkey $algorithm | cmp - $algorithm.pub
    done
    for algorithm in X-Wing ML-KEM-768; do
        quietly $2 encaps $algorithm.pub -o $algorithm.ct > secret
        $1 decaps $algorithm $algorithm.ct | cmp - secret
    done
}

files() {
    quietly $1 encrypt -r X-Wing.pub -r mKEM-768-X25519.pub -o file.age "$plain"
    quietly $2 decrypt -i X-Wing -o opened file.age
    cmp opened "$plain"
    is_private opened
    cat "$plain" | $1 encrypt -r X-Wing.pub | $2 decrypt -i X-Wing | cmp - "$plain"
    quietly $2 rekey file.age -i X-Wing -r mKEM-768-X25519.pub
    $1 decrypt -i mKEM-768-X25519 < file.age | cmp - "$plain"
    refuses file.age $1 decrypt -i X-Wing file.age
}

group() {
    quietly $1 group init alice --name alice -o alice.package
    quietly $2 group init bob --name bob -o bob.package
    quietly $1 group create alice
    quietly $1 group add alice bob.package -o 1.commit --welcome welcome
    quietly $1 group apply alice 1.commit
    quietly $2 group join bob welcome --from alice.package
    quietly $2 group update bob -o 2.commit
    quietly $2 group apply bob 2.commit
    quietly $1 group apply alice 2.commit
    $1 group secret alice > secret
    $2 group secret bob | cmp - secret
    quietly $1 group seal alice "$plain" -o message
    quietly $2 group open bob message | cmp - "$plain"
    is_private alice
    is_private bob
}

kex() {
    quietly $1 keygen -o client
    [ $1 = win ] && server=($wine "$exe") || server=("$linux")
    serve "${server[@]}" kex serve 127.0.0.1:0 --key X-Wing --peer client.pub
    quietly $2 kex connect "$address" --key client --peer X-Wing.pub --rounds 2 > /dev/null
    kill $!
}

# The rest does not depend on the back end.
replacing() {
    quietly win keygen -o key
    quietly win encrypt -r key.pub -o file.age "$plain"
    cksum key key.pub file.age > sums
    refuses 'pass --force' win keygen -o KEY
    refuses 'pass --force' win encrypt -r key.pub -o file.age "$plain"
    refuses 'would destroy the key' win decrypt -i key -o '.\KEY' --force file.age
    refuses 'holds a private key' win encrypt -r key.pub -o key --force "$plain"
    refuses 'redirected to the file that is read' $wine cmd /c "Z:${exe//\//\\} encrypt -r key.pub file.age >> file.age"
    : | refuses 'is left as it was' win encrypt -r key.pub -o file.age --force
    ln file.age link
    refuses 'other hard links' win rekey file.age -i key -r key.pub
    rm link
    chmod a-w file.age
    refuses read-only win rekey file.age -i key -r key.pub
    chmod u+w file.age
    cksum key key.pub file.age | cmp - sums

    # A rekeyed file keeps its readers, and a secret does not get those of the file that it replaces.
    quietly win rekey file.age -i key -r key.pub
    is_public file.age
    chmod 600 file.age
    quietly win rekey file.age -i key -r key.pub
    is_private file.age
    chmod 644 file.age
    quietly win decrypt -i key file.age -o file.age --force
    is_private file.age
    cmp file.age "$plain"

    cp key.pub old.pub
    quietly win keygen -o key --force
    ! cmp --silent key.pub old.pub || fail "--force replaced nothing"
    lin pubkey key | cmp - key.pub
}

names() {
    local folder
    folder=$(printf 'Zoë 李 %0100d/' 1 2 3)
    mkdir -p "$folder"
    quietly win keygen -o "${folder//\//\\}key"
    is_private "${folder}key"
    quietly win encrypt -r "Z:$PWD/${folder}key.pub" -o file.age "$plain"
    quietly win decrypt -i "${folder}key" -o nul file.age
    [ ! -e nul ]
    refuses 'needs a Unix system' win tunnel serve --listen unix:socket --to 1 --key key --anyone
}

# Commands that run at once take turns, so that no revocation is lost.
certificates() {
    quietly win cert ca --name authority -o ca
    is_private ca
    quietly lin keygen -o key
    local revoking=()
    for name in 1 2 3 4; do
        quietly lin cert issue key.pub --ca ca --name $name.example --role server -o $name.crt
    done
    for name in 1 2 3 4; do
        win cert revoke $name.crt --ca ca 2> $name.notes &
        revoking+=($!)
    done
    for process in "${revoking[@]}"; do wait "$process"; done
    quietly lin cert crl --ca ca
    grep -q 'revokes 4 ' "$work/notes"
    is_public ca.crl

    quietly win cert issue key.pub --ca ca --name server.example --role server -o key.crt
    serve "$linux" kex serve 127.0.0.1:0
    serve $wine "$exe" tunnel serve --listen 127.0.0.1:0 --to "$address" --key key --cert key.crt --anyone
    serve $wine "$exe" tunnel connect --listen 127.0.0.1:0 --to "$address" --ca ca.crt --crl ca.crl --name server.example
    quietly lin kex connect "$address" --rounds 2 > /dev/null
}

# An interrupt leaves no draft. Wine takes SIGINT for Ctrl-C.
interrupt() {
    quietly lin keygen -o key
    mkfifo pipe
    env --default-signal=INT $wine "$exe" encrypt -r key.pub -o file.age < pipe &
    exec 3> pipe
    cat "$plain" >&3
    [ -e .kemkit-draft-0 ]
    kill -INT $!
    local status=0
    wait $! || status=$?
    [ $status = 130 ]
    exec 3>&-
    [ ! -e file.age ]
}

# Go's age for Linux starts the Windows plugin through a script.
teams() {
    quietly lin keygen -a mKEM-768-X25519 -o alice
    quietly lin keygen -a mKEM-768-X25519 -o bob
    quietly win team alice.pub -o staff.team > /dev/null
    quietly win team staff.team --add bob.pub > recipient
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' $wine "$plugin" > age-plugin-kemkit
    chmod +x age-plugin-kemkit
    PATH=$PWD:$PATH age -r "$(< recipient)" "$plain" | lin decrypt -i bob | cmp - "$plain"
    quietly win convert alice --form age -o identity
    lin encrypt -R staff.team "$plain" | PATH=$PWD:$PATH age -d -i identity | cmp - "$plain"
}

# Runs the function that is named in a new folder, in which it must leave no draft and no lock.
in_new_folder() {
    cd "$(mktemp -d -p "$work")"
    "$@"
    [ -z "$(find . -name '*.kemkit-*')" ] || fail "$* left $(find . -name '*.kemkit-*')"
    echo "${KEMKIT_BACKEND:+$KEMKIT_BACKEND: }$*"
}
both_ways() { for step in keys files group kex; do $step "$@"; done; }

umask 022
unset KEMKIT_TEAMS
# It spans several chunks, and has the bytes that text mode would change.
plain=$work/plain
{ printf 'a\r\nb\n\x1a\0'; head -c 300000 /dev/urandom; } > "$plain"
cat "$root"/vectors/{mlkem,xwing,etm,mkem}.jsonl | jq --compact-output .request > "$work/requests"
head -qn2 "$root"/vectors/mkem-{csidh,frodo}.jsonl | jq --compact-output .request >> "$work/requests"
lin kat < "$work/requests" > "$work/expected"

for backend in portable avx2 avx512vl avx512; do
    export KEMKIT_BACKEND=$backend
    lin list &> /dev/null || { echo "SKIPPED: this CPU lacks $backend" && continue; }
    win kat < "$work/requests" | cmp - "$work/expected"
    in_new_folder both_ways win lin
    in_new_folder both_ways lin win
done
unset KEMKIT_BACKEND
for step in replacing names certificates interrupt teams; do
    in_new_folder $step
done
