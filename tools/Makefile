# SPDX-License-Identifier: GPL-2.0
# Builds the tools into $(O).  Each directory says what it makes in rules.mk,
# by adding to TARGETS and INSTALLS.

O ?= ../build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

VERSION := $(shell sed -n 's/^.define NMIPROF_VERSION "\(.*\)"/\1/p' \
		../module/uapi/version.h)

CFLAGS ?= -O2 -g
override CFLAGS += -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes \
		   $(if $(WERROR),-Werror)
override CPPFLAGS += -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -iquote ../module \
		     -I$(O)/gen

# $(call objects,SOURCE...)
objects = $(patsubst %.c,$(O)/obj/%.o,$(1))

TARGETS :=
INSTALLS :=

.PHONY: all static install install-man uninstall print-cflags
.DELETE_ON_ERROR:
all:

include $(sort $(wildcard */rules.mk))

all: $(TARGETS)
install: $(INSTALLS) install-man

# What libdw and ncurses need is found by itself only in a dynamic link.
static:
	$(MAKE) O=$(O)/static LDFLAGS="$(LDFLAGS) -static -s" \
		LDLIBS="$$(pkg-config --static --libs libdw ncursesw)" \
		$(O)/static/bin/readprof $(O)/static/bin/opctl

install-man:
	for page in $(wildcard ../Documentation/man/*.[1-8]); do \
		install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man$${page##*.}" $$page || exit; \
	done

# A trial installation lists the files, so that no second list can go stale.
uninstall:
	$(RM) -r $(O)/trial
	$(MAKE) -s install DESTDIR=$(O)/trial
	find $(O)/trial ! -type d -printf '$(DESTDIR)/%P\0' | xargs -0 $(RM)
	find $(O)/trial -depth -type d \( -name nmiprof -o -name perfctr \) \
		-printf '$(DESTDIR)/%P\0' | xargs -0r $(RM) -d
	$(RM) -r $(O)/trial

# For the linters and for tests that link against the objects.
print-cflags:
	@echo $(CPPFLAGS) $(CFLAGS)

# The dependencies must hold however O is spelt next time.
$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT '$$(O)/obj/$*.o' -c -o $@ $<

-include $(wildcard $(O)/obj/*/*.d $(O)/obj/*/*/*.d)
