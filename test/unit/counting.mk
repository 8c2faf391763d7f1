# SPDX-License-Identifier: GPL-2.0

$(UNIT)/counter-properties: \
	private override CPPFLAGS += -idirafter ../test/unit/support/kernel
