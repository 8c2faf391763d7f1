# SPDX-License-Identifier: GPL-2.0

obj-m := nmiprof.o

np-arch := $(if $(CONFIG_X86),x86,generic)
np-dirs := module module/core module/arch/$(np-arch) module/task module/pmu \
	   module/sampler module/histogram module/record module/oprofilefs \
	   module/perfctr module/perfctr/backend module/perfctr/set \
	   module/perfctr/fs
np-sources := $(sort $(wildcard $(np-dirs:%=$(src)/%/*.c)))

nmiprof-y := $(np-sources:$(src)/%.c=%.o)

ccflags-y := -I$(src)/module -I$(obj)/module -I$(src)/module/arch/$(np-arch)

# Stable kernels take API changes as backports, so compat.h goes by trial
# compilation, not by version: module/probes/NAME.c defines HAVE_NAME.
np-probes := $(sort $(wildcard $(src)/module/probes/*.c))

quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $(src)/module/probes/run $@ "$(np-probes)" \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) \
	$(KBUILD_CFLAGS) -include $(srctree)/include/linux/compiler_types.h

$(obj)/module/features.h: $(np-probes) $(src)/module/probes/run \
			  $(objtree)/include/generated/utsrelease.h FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(nmiprof-y)): $(obj)/module/features.h

targets += module/features.h
clean-files := module/features.h
