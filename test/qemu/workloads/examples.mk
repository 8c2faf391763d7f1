# SPDX-License-Identifier: GPL-2.0
# The programs of Documentation/examples, with their fault and without.

EXAMPLES := $(addprefix $(WORKLOADS)/,false_sharing lock_convoy mispredict)
WORKLOAD_PROGRAMS += $(EXAMPLES) $(EXAMPLES:=-fixed)

$(EXAMPLES): $(WORKLOADS)/%: ../Documentation/examples/%.c
	@mkdir -p $(@D) $(O)/obj/test
	$(link-test) -O2 -g

$(EXAMPLES:=-fixed): $(WORKLOADS)/%-fixed: ../Documentation/examples/%.c
	@mkdir -p $(@D) $(O)/obj/test
	$(link-test) -O2 -g -DFIXED
