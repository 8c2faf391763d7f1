# SPDX-License-Identifier: GPL-2.0

$(UNIT)/counter-properties $(UNIT)/x86-decisions: \
	private override CPPFLAGS += -idirafter ../test/unit/support/kernel

# checkpatch would take its definition in a header for a use.
$(UNIT)/x86-decisions print-cflags: private override CPPFLAGS += -D__initconst=
