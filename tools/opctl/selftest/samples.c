// SPDX-License-Identifier: GPL-2.0
/* Each bound is five or more standard deviations wide. */
#include "lib/pprof/recording.h"
#include "opctl/selftest/checks.h"
#include "opctl/selftest/load.h"

#define HZ 1000
#define SHARES_MS 2000
#define PERIOD 1000000
#define PERCENT_ALLOWED_SHARE 8
#define PERCENT_ALLOWED_PERIODS 5
/* A hypervisor's stolen time has samples, but may not count as the load's. */
#define PERCENT_ALLOWED_TICKS 15

/*
 * Returns false once it has scored a failure.  That is only a skip if the source
 * @may_refuse, as one does that the machine lacks.
 */
static bool take_samples(struct selftest *test, struct profile *profile,
			 const char *what, const char *rate, const char *load,
			 unsigned int amount, bool may_refuse)
{
	char *options =
		xasprintf("record -q -o - --source %s %s", test->subject, rate);
	char *error = NULL;
	struct trial trial;
	bool done = trial_run(&trial, test, test->opctl, options, load, amount);

	if (!done && may_refuse) {
		score_refusal(test, what, &trial);
	} else if (!done || !recording_read(profile, trial.output,
					    "the recording", NULL, &error)) {
		score_failure(test, what, error ?: trial.failure);
		done = false;
	}
	trial_free(&trial);
	free(options);
	free(error);
	return done;
}

/* A source that takes the empty load has no excuse for a real one. */
static bool try_and_record(struct selftest *test, struct profile *profile,
			   const char *what, const char *rate, const char *load,
			   unsigned int amount)
{
	bool done = take_samples(test, profile, what, rate, load, 0,
				 strcmp(test->subject, "timer") != 0);

	profile_free(profile);
	return done &&
	       take_samples(test, profile, what, rate, load, amount, false);
}

/* In a chroot, the recording does not know the program by the path that we do. */
static uint64_t samples_in_long_part(const struct profile *profile)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < profile->nr_samples; i++) {
		const struct sample *sample = &profile->samples[i];
		uint32_t location = *profile_frames(profile, sample);

		if (!strcmp(location_mapping(profile, location)->path,
			    profile->contexts[sample->context].exe) &&
		    load_is_long_part(profile->locations[location].offset))
			sum += sample->count;
	}
	return sum;
}

/* Returns the samples, lost ones included; negative if the source took none. */
static double check_shares(struct selftest *test)
{
	char *rate = xasprintf("-e cycles -F %d", HZ);
	struct profile profile = {};
	double taken = -1;

	if (try_and_record(test, &profile, "sampling", rate, "shares",
			   SHARES_MS)) {
		score_figure(test, "a loop's share of 1000",
			     10 * percent_of(samples_in_long_part(&profile),
					     profile_samples(&profile)),
			     10 * LONG_PART_PERCENT, PERCENT_ALLOWED_SHARE);
		taken = (double)(profile_samples(&profile) +
				 profile_lost(&profile));
	}
	profile_free(&profile);
	free(rate);
	return taken;
}

void check_clock_samples(struct selftest *test)
{
	double taken = check_shares(test);

	if (taken >= 0)
		score_figure(test, "samples by the clock", taken,
			     HZ * (SHARES_MS / 1e3), PERCENT_ALLOWED_TICKS);
}

/* Cycles come at no known rate, but a loop's instructions are known. */
void check_counter_samples(struct selftest *test)
{
	const char *what = "samples of instructions:u";
	char *rate = xasprintf("-e instructions:u -c %d", PERIOD);
	struct profile profile = {};

	if (check_shares(test) >= 0 && LOOP_IS_EXACT &&
	    try_and_record(test, &profile, what, rate, "loop", LOOP_MILLIONS))
		score_figure(test, what,
			     (double)(profile_samples(&profile) +
				      profile_lost(&profile)),
			     LOOP_INSTRUCTIONS / PERIOD,
			     PERCENT_ALLOWED_PERIODS);
	profile_free(&profile);
	free(rate);
}
