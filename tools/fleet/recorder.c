// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <sys/param.h>

#include "fleet/recorder.h"
#include "lib/base/clock.h"
#include "lib/base/util.h"
#include "lib/client/session.h"

/* A short-lived program's file must be read while the module still holds it. */
#define COLLECT_INTERVAL_MS 1000
/* With more locations or names than this in memory, all are forgotten. */
#define REMEMBER_LIMIT (1 << 16)
/*
 * A session remembers every file and cgroup that it has met.  So a new one takes
 * over after this long, or after this many images.
 */
#define SHIFT_MS (15 * 60 * 1000)
#define SHIFT_MAPPINGS 4096
#define MAPPED_TABLE_BYTES (128 << 10)

bool is_cgroup_path(const char *path)
{
	for (const char *c = path; *c; c++) {
		if ((unsigned char)*c <= ' ' || *c == 0x7f)
			return false;
		if ((c == path || c[-1] == '/') && !strncmp(c, "..", 2) &&
		    (!c[2] || c[2] == '/'))
			return false;
	}
	return *path && strlen(path) < CGROUP_PATH_SIZE;
}

static struct shift start_shift(const struct recorder_options *options)
{
	struct session_options wanted = {
		.hz = options->hz,
		.source = options->wall ? NULL : options->source,
		.wall = options->wall,
		.targets.cgroup = options->cgroup,
	};
	struct shift shift = { .profile = xcalloc(1, sizeof(*shift.profile)) };

	if (options->frame_pointers)
		wanted.depth = SESSION_DEFAULT_DEPTH;
	else
		session_ask_for_stacks(&wanted);
	shift.session = session_open(&wanted, shift.profile);
	session_start(shift.session);
	shift.start_ms = now_ms();
	return shift;
}

static void begin_stretch(struct recorder *recorder)
{
	recorder->start_ns = clock_ns(CLOCK_REALTIME);
	recorder->start_ms = now_ms();
}

void recorder_start(struct recorder *recorder,
		    const struct recorder_options *options)
{
	/* Else the tables of later sessions go on the heap, and are never given back. */
	mallopt(M_MMAP_THRESHOLD, MAPPED_TABLE_BYTES);
	*recorder = (struct recorder){ .options = options,
				       .current = start_shift(options) };
	begin_stretch(recorder);
}

bool recorder_run(struct recorder *recorder, int64_t until_ms,
		  const struct pollfd stop[2])
{
	struct session *session = recorder->current.session;
	int64_t collect_at = now_ms() + COLLECT_INTERVAL_MS, now;

	while ((now = now_ms()) < until_ms) {
		struct pollfd fds[] = { stop[0], stop[1] };

		if (!session_is_running(session))
			die("the module has stopped the sampling");
		if (now >= collect_at) {
			session_collect(session);
			collect_at = now_ms() + COLLECT_INTERVAL_MS;
			continue;
		}
		session_poll(session, fds, ARRAY_SIZE(fds),
			     MIN(collect_at, until_ms) - now);
		if (fds[0].revents || fds[1].revents)
			return false;
	}
	return true;
}

static const struct profile *end_stretch(struct recorder *recorder,
					 const struct shift *shift, bool last)
{
	uint64_t start_ns = recorder->start_ns;
	int64_t start_ms = recorder->start_ms;

	begin_stretch(recorder);
	if (last) {
		session_stop(shift->session);
		session_collect_all(shift->session);
		session_close(shift->session);
	} else {
		session_collect(shift->session);
	}
	shift->profile->start_ns = start_ns;
	shift->profile->tally[TALLY_DURATION_NS] =
		(recorder->start_ms - start_ms) * 1000000;
	return shift->profile;
}

const struct profile *recorder_cut(struct recorder *recorder)
{
	struct shift shift = recorder->current;
	bool last = now_ms() - shift.start_ms >= SHIFT_MS ||
		    shift.profile->nr_mappings > SHIFT_MAPPINGS;

	if (last) {
		recorder->current = start_shift(recorder->options);
		recorder->retired = shift.profile;
	}
	return end_stretch(recorder, &shift, last);
}

const struct profile *recorder_finish(struct recorder *recorder)
{
	return end_stretch(recorder, &recorder->current, true);
}

void recorder_go_on(struct recorder *recorder)
{
	struct profile *profile = recorder->current.profile;

	if (recorder->retired) {
		profile_free(recorder->retired);
		free(recorder->retired);
		recorder->retired = NULL;
		return;
	}
	memset(profile->tally, 0, sizeof(profile->tally));
	profile_forget_samples(profile);
	if (!profile->holds && (profile->nr_locations > REMEMBER_LIMIT ||
				profile->names.nr_strings > REMEMBER_LIMIT))
		profile_forget_locations(profile);
}
