# SPDX-License-Identifier: GPL-2.0

$(UNIT)/counter-properties print-cflags: \
	private override CPPFLAGS += -idirafter ../test/unit/support/kernel
