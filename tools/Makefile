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

.PHONY: all install print-cflags
.DELETE_ON_ERROR:
all:

include $(sort $(wildcard */rules.mk))

all: $(TARGETS)
install: $(INSTALLS)

# For the linters and for tests that link against the objects.
print-cflags:
	@echo $(CPPFLAGS) $(CFLAGS)

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard $(O)/obj/*/*.d $(O)/obj/*/*/*.d)
