# SPDX-License-Identifier: GPL-2.0
# At -O0 even a leaf function has a frame, so its caller is on the stack.
$(WORKLOADS)/hotline: private override CFLAGS += -O0 -g
