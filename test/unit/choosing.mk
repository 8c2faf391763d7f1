# SPDX-License-Identifier: GPL-2.0

$(UNIT)/function-offset: $(call objects,opctl/count/function.c opctl/child.c)
$(UNIT)/function-offset: private override LDLIBS += $(LIBNMIPROF)
