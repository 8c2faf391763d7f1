# SPDX-License-Identifier: GPL-2.0
# The programs that opctl record is tested on, linked in each way that matters.

WITH_FRAMES := -fno-omit-frame-pointer -fno-optimize-sibling-calls
THIRDS := ../test/qemu/workloads/thirds.c

link-recorded = mkdir -p $(@D) && \
	$(CC) $(CPPFLAGS) $(CFLAGS) $(WITH_FRAMES) $(LDFLAGS) -o $@ $<

$(WORKLOADS)/thirds $(WORKLOADS)/comings: private override CFLAGS += $(WITH_FRAMES)

how-pie := -fPIE -pie
how-fixed := -fno-PIE -no-pie
how-static := -static

# $(call thirds-rules,LINKER)
define thirds-rules
WORKLOAD_PROGRAMS += $(addprefix $(WORKLOADS)/thirds-$(1)-,pie fixed static shared)

$(addprefix $(WORKLOADS)/thirds-$(1)-,pie fixed static): $(WORKLOADS)/thirds-$(1)-%: $(THIRDS)
	$$(link-recorded) -fuse-ld=$(1) $$(how-$$*)

$(WORKLOADS)/libthirds-$(1).so: $(THIRDS)
	$$(link-recorded) -fuse-ld=$(1) -DONLY_BURNERS -fPIC -shared

$(WORKLOADS)/thirds-$(1)-shared: $(THIRDS) $(WORKLOADS)/libthirds-$(1).so
	$$(link-recorded) -fuse-ld=$(1) -DONLY_MAIN -L$$(@D) -lthirds-$(1) \
		'-Wl,-rpath,$$$$ORIGIN'
endef

$(eval $(call thirds-rules,bfd))
# Cross compilers do not find lld.
ifeq ($(findstring -linux-,$(CC)),)
$(eval $(call thirds-rules,lld))
endif

WORKLOAD_PROGRAMS += $(WORKLOADS)/plugin-a.so $(WORKLOADS)/plugin-b.so
turns-a := 300000
turns-b := 100000

$(WORKLOADS)/plugin-%.so: ../test/qemu/workloads/parts/plugin.c
	$(link-recorded) -fPIC -shared -DNAME=burn_in_$* -DTURNS=$(turns-$*)
