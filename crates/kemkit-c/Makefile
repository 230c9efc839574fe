# Builds and installs libkemkit on Linux, with GNU make and binutils. docs/c.md has the commands.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
OBJCOPY ?= objcopy
CARGO_TARGET_DIR ?= ../../target

release_archive := $(CARGO_TARGET_DIR)/release/libkemkit_c.a
# `check` sets these two, to package another build in another place.
ARCHIVE := $(release_archive)
OUT := $(CARGO_TARGET_DIR)/release/c

version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../../Cargo.toml)
# It changes only if a program built against an earlier header would break.
soname := libkemkit.so.0
shared := libkemkit.so.$(version)
functions := ${shell grep -o 'kemkit_[a-z0-9_]*(' include/kemkit.h | tr -d '('}
system_libs := $(shell sed -n 's/^Libs.private: //p' kemkit.pc.in)
sources := $(shell find . ../kemkit ../kemkit-handles ../kemkit-kernels -path '*/src/*' -o -name Cargo.toml)

.PHONY: all install uninstall header
.DELETE_ON_ERROR:

all: $(OUT)/libkemkit.a $(OUT)/$(shared)

# Cargo runs only after a change, so that `sudo make install` after `make` needs no Rust.
$(release_archive): $(sources) ../../Cargo.toml ../../Cargo.lock
	$(CARGO) build --locked --release -p kemkit-c --target-dir "$(CARGO_TARGET_DIR)"
	touch $@

# Cargo's archive exports Rust's whole runtime, which would clash with another Rust library's in the
# same program. This object holds only what the header's functions reach, and exports only them.
# Imports that are no longer used go too, or a static link would warn of them. Rust's names stay, for
# debuggers and profilers.
$(OUT)/kemkit.o: $(ARCHIVE) include/kemkit.h Makefile
	mkdir -p $(OUT)
	@$(LD) --relocatable --gc-sections --force-group-allocation --strip-debug \
	    $(functions:%=--require-defined=%) -o $@ $<
	$(OBJCOPY) --wildcard --keep-global-symbol='kemkit_*' --remove-section='.llvm*' \
	    --strip-unneeded --keep-symbol='_ZN*' --keep-symbol='_R*' $@

$(OUT)/libkemkit.a: $(OUT)/kemkit.o
	$(AR) rcsD $@ $<

$(OUT)/$(shared): $(OUT)/kemkit.o
	$(CC) -shared -Wl,-soname,$(soname),--gc-sections,--as-needed,-z,defs,-z,relro,-z,now,-z,noexecstack \
	    $(LDFLAGS) -o $@ $< $(system_libs)

install: all
	$(if $(filter-out /%,$(PREFIX) $(LIBDIR)),$(error PREFIX and LIBDIR must be absolute, without spaces))
	install -D -m 644 include/kemkit.h "$(DESTDIR)$(PREFIX)/include/kemkit.h"
	install -D -m 644 $(OUT)/libkemkit.a "$(DESTDIR)$(LIBDIR)/libkemkit.a"
	install -m 755 $(OUT)/$(shared) "$(DESTDIR)$(LIBDIR)/$(shared)"
	ln -sf $(shared) "$(DESTDIR)$(LIBDIR)/$(soname)"
	ln -sf $(soname) "$(DESTDIR)$(LIBDIR)/libkemkit.so"
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(version)|' kemkit.pc.in \
	    | install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/kemkit.pc"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/include/kemkit.h" $(foreach file,libkemkit.a libkemkit.so $(soname) \
	    $(shared) pkgconfig/kemkit.pc,"$(DESTDIR)$(LIBDIR)/$(file)")

header:
	cbindgen --config cbindgen.toml --output include/kemkit.h src/lib.rs
