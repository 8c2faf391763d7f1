// SPDX-License-Identifier: GPL-2.0
#include "lib/analysis/walks.h"
#include "lib/base/util.h"

static const char *const user_roots[] = {
	"main",
	"_start",
	"__libc_start_main",
	"__libc_start_call_main",
	"start_thread",
	"thread_start",
	"clone",
	"__clone",
	"clone3",
	"__clone3",
	"runtime.main",
	"runtime.goexit",
	"runtime.goexit.abi0",
	"runtime.mstart",
	"runtime.mstart.abi0",
	NULL,
};

static const char *const kernel_roots[] = {
	"kthread", "ret_from_fork",	"ret_from_kernel_thread",
	"do_idle", "cpu_startup_entry", NULL,
};

static bool is_root(const struct profile *profile,
		    const struct function *function)
{
	const char *const *root =
		mapping_is_kernel(&profile->mappings[function->mapping]) ?
			kernel_roots :
			user_roots;

	while (*root && strcmp(*root, function->system_name) != 0)
		root++;
	return *root;
}

static bool reaches_root(const struct profile *profile,
			 const struct sample *sample, const bool *roots)
{
	const uint32_t *frames = profile_frames(profile, sample);

	for (unsigned int i = sample->depth; i--;) {
		uint32_t function = profile->locations[frames[i]].function;

		if (function != PROFILE_NONE && roots[function])
			return true;
	}
	return false;
}

static void mark_short(struct profile *profile, struct sample *sample)
{
	struct context context = profile->contexts[sample->context];

	context.stack_end = STACK_SHORT_WALK;
	sample->context = profile_add_context(profile, &context);
	/* Its state has been counted. */
	context.state = STATE_UNKNOWN;
	profile_count_context(profile, sample->event, &context,
			      profile_frames(profile,
					     sample)[sample->depth - 1],
			      sample->depth, sample->count);
}

void mark_short_walks(struct profile *profile)
{
	bool *roots;

	if (!profile_has_stacks(profile))
		return;
	roots = xcalloc(profile->nr_functions, sizeof(*roots));
	for (uint32_t i = 0; i < profile->nr_functions; i++)
		roots[i] = is_root(profile, &profile->functions[i]);
	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		struct sample *sample = &profile->samples[i];

		if (!profile->contexts[sample->context].stack_end &&
		    !reaches_root(profile, sample, roots) &&
		    !event_is_branches(&profile->events[sample->event]))
			mark_short(profile, sample);
	}
	profile->walks_judged = true;
	free(roots);
}
