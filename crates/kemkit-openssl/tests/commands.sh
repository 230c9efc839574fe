# The openssl command with the provider preferred. `check` sources this.

theirs() { "$OPENSSL" "$@"; }
ours() { configured "$OPENSSL" "$@"; }
kemkit=$build/kemkit
echo sesame > password

# Key files that OpenSSL lacks are the kemkit command's, byte for byte.
algorithms=(X-Wing)
has_ml_kem || algorithms+=(ML-KEM-512 ML-KEM-768 ML-KEM-1024)
for algorithm in "${algorithms[@]}"; do
    ours genpkey -algorithm "$algorithm" -out key
    "$kemkit" convert key --form seed -o converted --force
    cmp key converted
    ours pkey -in key -pubout | cmp - <("$kemkit" pubkey key)
    ours pkey -in key -outform DER | ours pkey -inform DER | cmp - key
    ours pkey -in key -pubout | ours pkey -pubin -text -noout | grep -x "$algorithm Public-Key:" > /dev/null

    ours pkey -in key -aes256 -passout file:password -out encrypted
    grep -q 'BEGIN ENCRYPTED PRIVATE KEY' encrypted
    ours pkey -in encrypted -passin file:password | cmp - key
    ours pkcs8 -topk8 -v2 aes128 -in key -passout file:password | ours pkey -passin file:password | cmp - key
    # Another cipher must never give a key in the clear.
    if ours pkey -in key -aes128 -passout file:password > output 2> refusal; then fail "-aes128 was accepted"; fi
    [ ! -s output ]
    grep -q 'encrypts keys with AES-256-CBC' refusal
done
has_ml_kem || return 0

# Each group is listed once, and only the research groups are new.
groups() { "$1" list -all-tls-groups -tls1_3 | tr : '\n'; }
diff <(groups ours | sort) <({ groups theirs; printf '%s\n' {,X25519}MLKEM_ETM768; } | sort)

hex() { od -An -v -tx1 "$1" | tr -d ' \n'; }
ours genpkey -algorithm X-Wing -out key -outpubkey key.pub
ours pkeyutl -encap -pubin -inkey key.pub -out ciphertext -secret secret
[ "$("$kemkit" decaps key ciphertext)" = "$(hex secret)" ]
sent=$("$kemkit" encaps key.pub -o ciphertext --force)
ours pkeyutl -decap -inkey key -in ciphertext -secret secret
[ "$sent" = "$(hex secret)" ]

# Runs a command without the provider and with it. Both must succeed, and print the same.
same() {
    theirs "$@" > expected
    ours "$@" > output
    cmp expected output
}
seed=$(printf '%0128d' 7) coins=$(printf '%064d' 9)
ours req -x509 -newkey ML-DSA-44 -noenc -keyout ca.key -out ca.crt -subj /CN=authority -quiet
ours req -new -key ca.key -subj /CN=holder -out request
for algorithm in ML-KEM-512 ML-KEM-768 ML-KEM-1024; do
    for form in seed-only priv-only seed-priv; do
        same genpkey -algorithm $algorithm -pkeyopt "hexseed:$seed" -provparam ml-kem.output_formats=$form
        cp output key
        same pkey -in key -text -check
        same pkey -in key -pubout
        cp output key.pub
        same pkeyutl -encap -pubin -inkey key.pub -pkeyopt "hexikme:$coins" -secret secret
        cp output ciphertext
        same pkeyutl -decap -inkey key -in ciphertext
        cmp output secret
    done
    same genpkey -algorithm $algorithm -pkeyopt "hexseed:$seed" -provparam ml-kem.retain_seed=no

    ours x509 -req -in request -force_pubkey key.pub -CA ca.crt -CAkey ca.key -out holder.crt 2> /dev/null
    same verify -CAfile ca.crt holder.crt
    ours x509 -in holder.crt -pubkey -noout | cmp - key.pub
    # CMS has had KEM recipients since 3.6.
    if [[ $version != 3.5.* ]]; then
        ours cms -encrypt -binary -in password holder.crt | theirs cms -decrypt -inkey key | cmp - password
        theirs cms -encrypt -binary -in password holder.crt | ours cms -decrypt -inkey key | cmp - password
    fi
done
