# Packs programs that are built already. `build` and `check-packaging` source it.

# Every file in an archive gets the time of the last commit.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
export SOURCE_DATE_EPOCH

# usage: archive FOLDER FILE
archive() {
    tar --create --sort=name --mtime="@$SOURCE_DATE_EPOCH" --owner=0 --group=0 --numeric-owner --mode=go=u-w \
        --directory "$(dirname "$1")" "$(basename "$1")" | gzip --best --no-name > "$2"
}

# usage: add_licences FOLDER CRATE TARGET    Adds kemkit's licences, and the notices of all that is linked in.
add_licences() {
    local rust
    rust=$(rustc --print sysroot)/share/doc/rust
    install -m 644 LICENSE-APACHE LICENSE-MIT "$1"
    install -m 644 "$rust/COPYRIGHT-library.html" "$1/NOTICES-RUST.html"
    python3 dist/notices.py "$2/Cargo.toml" "$3" "$rust/licenses" > "$1/NOTICES"
    # Rust's toolchain has musl's code, but not its notice.
    [[ $3 != *-musl ]] || install -m 644 /usr/share/doc/musl/copyright "$1/NOTICES-MUSL"
}

# usage: lay_out PREFIX CPU PROGRAMS NATIVE
# Fills a prefix such as /usr with the programs in the folder PROGRAMS, and all that goes with them.
# NATIVE is a `kemkit` that runs on this machine.
lay_out() {
    local share=$1/share native=$4
    install -D --target-directory "$1/bin" "$3"/{kemkit,age-plugin-kemkit}

    mkdir -p "$share"/{bash-completion/completions,fish/vendor_completions.d,zsh/site-functions,man/man1,doc/kemkit}
    "$native" completions bash > "$share/bash-completion/completions/kemkit"
    "$native" completions fish > "$share/fish/vendor_completions.d/kemkit.fish"
    "$native" completions zsh > "$share/zsh/site-functions/_kemkit"
    "$native" man > "$share/man/man1/kemkit.1"
    install -m 644 dist/age-plugin-kemkit.1 "$share/man/man1"

    cp --recursive --no-preserve=mode README.md CHANGELOG.md docs "$share/doc/kemkit"
    add_licences "$share/doc/kemkit" crates/kemkit-cli "$2-unknown-linux-musl"
}

# usage: pack_static CPU PROGRAMS NATIVE
pack_static() {
    local root=$work/static/kemkit-$version-$1-linux
    fresh "$root"
    lay_out "$root" "$@"
    install -D -m 644 --target-directory "$root/share/doc/kemkit/systemd" crates/kemkit-cli/systemd/*
    archive "$root" "$(artefact static "$1")"
}

# usage: pack_deb CPU PROGRAMS NATIVE
pack_deb() {
    local root=$work/deb/$1
    local share=$root/usr/share units=$root/usr/lib/systemd/system
    local maintainer=${KEMKIT_MAINTAINER:-The kemkit developers <nobody@kemkit.invalid>}
    fresh "$root"
    lay_out "$root/usr" "$@"

    install -D -m 644 --target-directory "$units" crates/kemkit-cli/systemd/*
    sed -i 's|/usr/local/bin/|/usr/bin/|' "$units"/*

    # The rest is what Debian's policy asks for.
    mv "$share"/zsh/{site-functions,vendor-completions}
    install -D -m 644 dist/deb/lintian-overrides "$share/lintian/overrides/kemkit"
    cat dist/deb/copyright LICENSE-MIT > "$share/doc/kemkit/copyright"
    printf 'kemkit (%s-1) unstable; urgency=medium\n\n  * See changelog.gz.\n\n -- %s  %s\n' \
        "$version" "$maintainer" "$(date --rfc-email --date "@$SOURCE_DATE_EPOCH")" > "$share/doc/kemkit/changelog.Debian"
    mv "$share"/doc/kemkit/{CHANGELOG.md,changelog}
    gzip --best --no-name "$share"/man/man1/* "$share"/doc/kemkit/changelog*

    install -D --target-directory "$root/DEBIAN" dist/deb/{prerm,postrm}
    (cd "$root" && find usr -type f | sort | xargs md5sum > DEBIAN/md5sums)
    cat - dist/deb/control > "$root/DEBIAN/control" <<END
Package: kemkit
Version: $version-1
Architecture: ${debian_arch[$1]}
Maintainer: $maintainer
Installed-Size: $(find "$root/usr" -type f -printf '%s\n' | awk '{ kib += int($1 / 1024) + 1 } END { print kib }')
END
    find "$root" -exec touch --date "@$SOURCE_DATE_EPOCH" {} +
    # Debian 11's dpkg cannot read zstd, which is Ubuntu's default.
    dpkg-deb --build --root-owner-group -Zxz "$root" "$(artefact deb "$1")" > /dev/null
}
