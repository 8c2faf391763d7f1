# SPDX-License-Identifier: GPL-2.0

# Without the dynamic linker, start-up is far below 0.1% of any test's count.
$(WORKLOADS)/counted: private override LDFLAGS += -static

$(WORKLOADS)/perfctr_calls $(WORKLOADS)/count_cost: $(LIBPERFCTR)

WORKLOAD_PROGRAMS += $(WORKLOADS)/perfctr_client $(WORKLOADS)/perfctr_example

# It uses nothing of C++'s library, so the C compiler's driver can link it.
$(WORKLOADS)/perfctr_client: ../test/qemu/workloads/perfctr_client.cc $(LIBPERFCTR)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -O2 -fno-exceptions -Wall -Wextra -Werror $(LDFLAGS) \
		-pthread -o $@ $^

$(WORKLOADS)/perfctr_example: libperfctr/examples/compare.c $(LIBPERFCTR)
	@mkdir -p $(@D) $(O)/obj/test
	$(link-test)
