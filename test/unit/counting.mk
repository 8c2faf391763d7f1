# SPDX-License-Identifier: GPL-2.0

$(UNIT)/counter-properties $(UNIT)/x86-decisions: \
	private override CPPFLAGS += -idirafter ../test/unit/support/kernel
