# Builds and installs the OpenSSL provider on Linux, with GNU make. docs/openssl.md has the commands.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
CARGO_TARGET_DIR ?= ../../target
# The module serves any OpenSSL. The configuration and the check are made for this one.
export OPENSSL ?= openssl
# The configuration that ours adds to. It is only read.
BASE_CONF ?= $(wildcard $(shell OPENSSL_CONF=/dev/null "$(OPENSSL)" version -d | cut -d'"' -f2)/openssl.cnf)

release_module := $(CARGO_TARGET_DIR)/release/libkemkit_openssl.so
# The tests set this, to install another build.
MODULE := $(release_module)

module := $(LIBDIR)/ossl-modules/kemkit.so
configuration := $(PREFIX)/share/kemkit/openssl.cnf
check := $(PREFIX)/bin/kemkit-openssl-check
sources := $(shell find . $(addprefix ../kemkit,-handles -kernels -keyshare -wire /) -path '*/src/*' -o -name Cargo.toml -o -name build.rs)

.PHONY: all install uninstall
.ONESHELL:
.SHELLFLAGS := -ec

all: $(MODULE)

# Cargo runs only after a change, so that `sudo make install` after `make` needs no Rust.
$(release_module): $(sources) ../../Cargo.toml ../../Cargo.lock
	$(CARGO) build --locked --release -p kemkit-openssl --target-dir "$(CARGO_TARGET_DIR)"
	touch $@

# Nothing is installed until all three files are made.
install: all
	@$(if $(filter-out /%,$(PREFIX) $(LIBDIR) $(BASE_CONF)),$(error PREFIX, LIBDIR and BASE_CONF must be absolute, without spaces))
	work=$$(mktemp -d)
	trap 'rm -rf "$$work"' EXIT
	tools/compile "$$work/check" tools/check.c
	tools/compile "$$work/configure" tools/configure.c
	OPENSSL_CONF=/dev/null "$$work/configure" "$(module)" $(BASE_CONF) > "$$work/openssl.cnf"
	install -D -m 755 "$(MODULE)" "$(DESTDIR)$(module)"
	install -D -m 644 "$$work/openssl.cnf" "$(DESTDIR)$(configuration)"
	install -D -m 755 "$$work/check" "$(DESTDIR)$(check)"
	echo "Installed for $$(OPENSSL_CONF=/dev/null "$(OPENSSL)" version | cut -d' ' -f1,2). To use it and to check it:"
	echo "  export OPENSSL_CONF=$(configuration)"
	echo "  $(check)"

uninstall:
	rm -f "$(DESTDIR)$(module)" "$(DESTDIR)$(configuration)" "$(DESTDIR)$(check)"
