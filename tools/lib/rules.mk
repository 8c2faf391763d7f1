# SPDX-License-Identifier: GPL-2.0
# Code that the tools share.  It is an archive so that each program links only
# the members that it calls, and needs only their libraries.

LIBNMIPROF := $(O)/lib/libnmiprof.a
PROTOCOLS := pprof portable

TARGETS += $(LIBNMIPROF)

$(LIBNMIPROF): $(call objects,$(wildcard lib/*/*.c)) $(PROTOCOLS:%=$(O)/obj/lib/%.pb-c.o)
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) rcs $@ $^

# All that any member may need.  The C library comes before libiberty, whose
# obstack functions have the same names but other types.
LIBNMIPROF_LIBS := -lc -liberty -ldw -lelf -lprotobuf-c -ldeflate -lz -lm

PROTOC_C ?= protoc-c

$(O)/gen/%.pb-c.c $(O)/gen/%.pb-c.h: lib/pprof/%.proto
	@mkdir -p $(@D)
	$(PROTOC_C) --proto_path=lib/pprof --c_out=$(@D) $<

$(PROTOCOLS:%=$(O)/obj/lib/%.pb-c.o): $(O)/obj/lib/%.o: $(O)/gen/%.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(call objects,$(wildcard lib/pprof/*.c lib/analysis/*.c)): \
	$(PROTOCOLS:%=$(O)/gen/%.pb-c.h)
