# SPDX-License-Identifier: GPL-2.0
# The tests' own programs.  It is read after tools/Makefile, in that directory.

UNIT := $(O)/unit
WORKLOADS := $(O)/workloads

UNIT_PROGRAMS := $(patsubst ../test/unit/%.c,$(UNIT)/%,$(wildcard ../test/unit/*.c))
WORKLOAD_PROGRAMS := $(patsubst ../test/qemu/workloads/%.c,$(WORKLOADS)/%,\
			$(wildcard ../test/qemu/workloads/*.c))

include $(sort $(wildcard ../test/unit/*.mk ../test/qemu/workloads/*.mk))

.PHONY: test-programs workloads
test-programs: $(UNIT_PROGRAMS) workloads
workloads: $(WORKLOAD_PROGRAMS)

link-test = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -pthread \
	-MMD -MP -MF $(O)/obj/test/$(notdir $(@D))-$(@F).d -o $@ $< \
	$(filter %.o %.a %.so,$^) $(LDLIBS)

$(UNIT)/%: ../test/unit/%.c $(LIBNMIPROF)
	@mkdir -p $(@D) $(O)/obj/test
	$(link-test) -Wl,--as-needed $(LIBNMIPROF_LIBS) -lpfm

$(WORKLOADS)/%: ../test/qemu/workloads/%.c
	@mkdir -p $(@D) $(O)/obj/test
	$(link-test)
