# SPDX-License-Identifier: GPL-2.0
# The program with known callers, in each form that has tables of another kind.

CALLERS := ../test/qemu/workloads/callers.c
WITHOUT_FRAMES := -O2 -g -fomit-frame-pointer

$(WORKLOADS)/callers: private override CFLAGS += $(WITHOUT_FRAMES)

callers-32 := -m32 -idirafter /usr/include/x86_64-linux-gnu
callers-static := -static
callers-lld := -fuse-ld=lld
callers-debug-frame := -fno-asynchronous-unwind-tables -fno-unwind-tables -gz

ifeq ($(shell $(CC) -dumpmachine),x86_64-linux-gnu)
WORKLOAD_PROGRAMS += $(addprefix $(WORKLOADS)/callers-,32 static lld debug-frame)
WORKLOAD_PROGRAMS += $(if $(shell command -v go),$(WORKLOADS)/callers-go)
endif

# It has symbols, but no .eh_frame and no .debug_frame.
$(WORKLOADS)/callers-go: ../test/qemu/workloads/parts/callers.go
	GOCACHE=$(abspath $(O))/obj/go go build -ldflags=-w -o $@ $<

$(WORKLOADS)/callers-%: $(CALLERS)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(WITHOUT_FRAMES) $(callers-$*) $(LDFLAGS) -pthread -o $@ $<
