# SPDX-License-Identifier: GPL-2.0

$(WORKLOADS)/happenings: private override CFLAGS += -O2 -g -fno-omit-frame-pointer \
	-fno-optimize-sibling-calls
