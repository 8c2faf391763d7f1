# SPDX-License-Identifier: GPL-2.0
# Code that the tools share.  It is an archive so that each program links only
# the members that it calls, and needs only their libraries.

LIBNMIPROF := $(O)/lib/libnmiprof.a

TARGETS += $(LIBNMIPROF)

$(LIBNMIPROF): $(call objects,$(wildcard lib/*.c))
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) rcs $@ $^

# All that any member may need.
LIBNMIPROF_LIBS := -ldw -lelf -liberty -lprotobuf-c -lz -lm
