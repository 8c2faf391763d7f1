# SPDX-License-Identifier: GPL-2.0
# These compile parts of the module.

$(UNIT)/ring-properties $(UNIT)/stream-properties print-cflags: \
	private override CPPFLAGS += -idirafter ../test/unit/support/kernel
