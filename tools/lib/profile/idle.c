// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/profile/idle.h"

bool location_is_idle(const struct profile *profile, uint32_t location)
{
	/* Some CPUs take the interrupt that woke them only once it is enabled. */
	static const char *const words[] = {
		"idle", "halt", "cstate", "snooze", "cede", "arch_local_irq_",
	};
	uint32_t function = profile->locations[location].function;

	if (function == PROFILE_NONE)
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (strstr(profile->functions[function].name, words[i]))
			return true;
	return false;
}

bool sample_is_idle(const struct profile *profile, const struct sample *sample)
{
	return profile->contexts[sample->context].pid == IDLE_PID &&
	       location_is_idle(profile, *profile_frames(profile, sample));
}
