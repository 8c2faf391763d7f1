# SPDX-License-Identifier: GPL-2.0
# opctl-fleet without the module.

ifeq ($(FLEET),1)
UNIT_PROGRAMS += $(UNIT)/fake-fleet
endif

$(UNIT)/fake-fleet: ../test/unit/support/fake-session.c $(FLEET_OBJECTS) $(LIBNMIPROF)
	@mkdir -p $(@D) $(O)/obj/test
	$(link-test) $(FLEET_LIBS)
