# SPDX-License-Identifier: GPL-2.0

$(WORKLOADS)/hot_loop: private override CFLAGS += -fno-omit-frame-pointer \
	-fno-optimize-sibling-calls
