# SPDX-License-Identifier: GPL-2.0
# Its functions are to stay on the stack while they wait.

$(WORKLOADS)/waiter: private override CFLAGS += -fno-optimize-sibling-calls
