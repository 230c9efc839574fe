# Part of interop/openssl: each side reads the other's revocation lists.

# The command must fail, and say $1.
refuses() {
    if "${@:2}" > said 2>&1; then echo "interop: this should have failed: ${*:2}" >&2; return 1; fi
    grep -q "$1" said || { cat said >&2; return 1; }
}
verify() { "$openssl" verify -x509_strict -crl_check -CAfile ca.crt -CRLfile ca.crl "$1"; }
their_ca() { "$openssl" ca -config ca.cnf -cert ca.crt -keyfile ca "$@" 2> said || { cat said >&2; return 1; }; }
issue() {
    for name in "$@"; do
        "$kemkit" cert issue key.pub --ca ca --name "$name.example" --role client -o "$name.crt"
    done
}
# An authority as OpenSSL makes one by default.
generate() {
    case $1 in
        ECDSA-P256) "$openssl" genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out ca ;;
        *) "$openssl" genpkey -algorithm "$1" -out ca ;;
    esac
    "$openssl" req -new -x509 -config ca.cnf -extensions authority -key ca -subj '/O=Example/CN=Their CA' -days 9999 -out ca.crt
}

for algorithm in ML-DSA-44 ML-DSA-65 ML-DSA-87 ECDSA-P256; do
    cd "$(mktemp -d -p "$work")"
    "$kemkit" keygen -a ML-KEM-768 -o key 2> /dev/null
    "$kemkit" cert ca --name 'Our CA' -a $algorithm -o ca 2> /dev/null
    issue kept lost
    verify lost.crt > /dev/null
    "$kemkit" cert ca --renew -o ca 2> /dev/null
    # From 2050 on, a date has another encoding.
    for days in 30 36500; do
        "$kemkit" cert revoke lost.crt --ca ca --days $days 2> /dev/null
        verify kept.crt > /dev/null
        refuses 'certificate revoked' verify lost.crt
    done

    rm ca ca.crt ca.crl ./*t.crt
    cat > ca.cnf <<'END'
[ca]
default_ca = ours
[ours]
database = index
default_md = default
default_crl_days = 7
[numbered]
database = index
crlnumber = number
default_md = default
default_crl_days = 7
crl_extensions = complete
[authority]
basicConstraints = critical, CA:true
subjectKeyIdentifier = hash
keyUsage = critical, keyCertSign, cRLSign
[complete]
authorityKeyIdentifier = keyid, issuer:always
[partition]
issuingDistributionPoint = critical, @point
[point]
fullname = URI:http://example.com/1.crl
[delta]
2.5.29.27 = critical, ASN1:INTEGER:1
END
    touch index && echo 0100 > number
    generate $algorithm
    issue kept lost later
    serial=$("$openssl" x509 -in lost.crt -noout -serial | cut -d = -f 2 | tr A-F a-f)
    their_ca -gencrl -out version-1.crl
    their_ca -revoke lost.crt -crl_reason keyCompromise
    their_ca -gencrl -name numbered -out version-2.crl
    "$openssl" crl -in version-2.crl -outform DER -out version-2.der
    "$openssl" crl -in version-2.crl -text -out version-2.txt
    for list in version-2.{crl,der,txt}; do
        "$kemkit" inspect $list --json | grep -q "\"number\":\"256\".*\"serial\":\"$serial\""
    done
    # kemkit checks a list's signature before it continues it.
    for list in version-1.crl version-2.der; do
        cp $list ca.crl
        "$kemkit" cert revoke later.crt --ca ca 2> /dev/null
        verify kept.crt > /dev/null
        refuses 'certificate revoked' verify later.crt
    done
    refuses 'certificate revoked' verify lost.crt
    "$openssl" crl -in ca.crl -noout -text | grep 'Key Compromise' > /dev/null
    "$kemkit" cert ca --renew -o ca 2> /dev/null
    verify kept.crt > /dev/null

    their_ca -gencrl -crlexts partition -out partition.crl
    their_ca -gencrl -crlexts delta -out delta.crl
    refuses 'one distribution point' "$kemkit" inspect partition.crl
    refuses 'a delta CRL' "$kemkit" inspect delta.crl
    echo "$algorithm: revocation lists cross in both directions"
done
