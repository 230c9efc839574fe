# The installed configuration, and kemkit-openssl-check's verdicts on wrong ones. `check` sources this.

# usage: verdict CONFIGURATION STATUS TEXT...    The check must exit so, and print each text.
verdict() {
    local status=0 text
    OPENSSL_CONF=$1 prefix/bin/kemkit-openssl-check &> verdict || status=$?
    [ $status = "$2" ] || fail "the check of $1 exits with $status: $(< verdict)"
    for text in "${@:3}"; do
        grep -q -- "$text" verdict || fail "the check of $1 does not say '$text': $(< verdict)"
    done
}
passes() { verdict "$1" 0 'group: *X25519MLKEM768' 'provider: *kemkit'; }
passes "$configuration"

# usage: over BASE_TEXT    Installs over a system configuration with this text, and sets $installed.
over() {
    printf '%s\n' "$@" > base.cnf
    installed=$work/over/share/kemkit/openssl.cnf
    package install PREFIX="$work/over" BASE_CONF="$work/base.cnf"
}
start=('openssl_conf = init' '[init]')
tls=('ssl_conf = ssl' '[ssl]' 'system_default = tls' '[tls]')

# The system's policy stays in force: its groups, its cipher suites, its providers and its preference.
over "${start[@]}" "${tls[@]}" 'Groups = P-384' 'Ciphersuites = TLS_AES_256_GCM_SHA384'
passes "$installed"
grep -q '^Groups = .*X25519MLKEM768.*P-384$' "$installed"
[ "$(OPENSSL_CONF=$installed "$OPENSSL" ciphers -s -tls1_3)" = TLS_AES_256_GCM_SHA384 ]
over "${start[@]}" "${tls[@]}" 'Groups = P-384' 'Options = ServerPreference'
passes "$installed"
over "${start[@]}" 'providers = all' 'alg_section = algorithms' '[all]' 'default = on' 'base = on' \
    '[on]' 'activate = 1' '[algorithms]' 'default_properties = ?provider=base'
passes "$installed"
grep -q '^default_properties = ?provider=base,' "$installed"
[ "$(OPENSSL_CONF=$installed "$OPENSSL" list -providers | grep -c 'status: active')" = 3 ]

# A system that requires FIPS is refused, and what was installed stays.
cp "$installed" before.cnf
for setting in 'default_properties = fips=yes' 'fips_mode = yes'; do
    if over "${start[@]}" 'alg_section = algorithms' '[algorithms]' "$setting" 2> refusal; then
        fail "a FIPS configuration was accepted"
    fi
    grep -q 'asks for FIPS' refusal
done
cmp "$installed" before.cnf

# So is an OpenSSL that cannot load a module.
if CFLAGS=-DOPENSSL_NO_DSO package install PREFIX="$work/static" 2> refusal; then fail "no-dso was accepted"; fi
grep -q 'loads no provider' refusal

# Each of these mistakes gives working TLS, and no error from OpenSSL.
package install PREFIX="$work/bare" BASE_CONF=
bare=bare/share/kemkit/openssl.cnf
passes $bare
mistake() { sed "$1" $bare > mistake.cnf && verdict mistake.cnf 1 "${@:2}"; }
verdict no-such-file.cnf 1 'provider: *default' 'does not load kemkit'
mistake 's|kemkit.so|missing.so|' 'provider: *default' 'does not load kemkit'
if has_ml_kem; then
    mistake 's|?provider=kemkit|?provider=default|' 'group: *X25519MLKEM768' 'provider: *default' 'another provider'
else
    mistake '/^Groups/d' 'group: *x25519' 'the group is classical'
    mistake 's|X25519MLKEM768|x25519mlkem768|' 'the group is classical'
    mistake 's|X25519MLKEM768|?*&|' 'the group is classical'
fi
# Only an OpenSSL that would choose the hybrid for TLS 1.2 gets a list for its servers, and it needs that.
! grep -q '^kemkit\.Groups' $bare || mistake '/^kemkit\./d' 'TLS 1.3 turned off refuses'
over "${start[@]}" "${tls[@]}" 'MaxProtocol = TLSv1.2'
verdict "$installed" 1 'does not allow TLS 1.3'

# A packager's staging folder appears in no installed file, and uninstalling leaves nothing.
package install DESTDIR="$work/stage" PREFIX=/opt/kemkit
grep -qx 'module = /opt/kemkit/lib/ossl-modules/kemkit.so' stage/opt/kemkit/share/kemkit/openssl.cnf
package uninstall DESTDIR="$work/stage" PREFIX=/opt/kemkit
[ -z "$(find stage ! -type d)" ] || fail "uninstall leaves files behind"
