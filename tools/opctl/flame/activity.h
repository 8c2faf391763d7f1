/* SPDX-License-Identifier: GPL-2.0 */
/* When the samples of each frame were taken, and in which state. */
#ifndef NMIPROF_OPCTL_FLAME_ACTIVITY_H
#define NMIPROF_OPCTL_FLAME_ACTIVITY_H

#include "lib/analysis/calltree.h"
#include "lib/profile/stretch.h"

struct by_state {
	uint64_t samples[NR_THREAD_STATES];
};

/* The samples that end in one drawn frame, in one bar and state. */
struct cell {
	uint64_t count;
	uint32_t node;
	uint16_t bar; /* nr_bars if their time is unknown */
	uint8_t state;
	bool in_callee; /* they really end in a frame above, which is left out */
};

struct activity {
	uint64_t start_ns, step_ns;
	unsigned int nr_bars; /* 0 if there is no time to choose from */
	struct by_state *bars;

	bool has_states;
	struct by_state *totals; /* of each node */
	bool *drawn; /* whether each node is wide enough, in the whole or in a bar */

	/* In order of node, in_callee, state and bar. */
	struct cell *cells;
	uint32_t nr_cells;
	uint32_t *first_cells; /* of each node, and of one past the last */
};

/*
 * @tree has the leaves of @profile, which was read with its times.  @stretch is
 * what was read of it, or NULL.
 */
void activity_init(struct activity *activity, const struct profile *profile,
		   const struct calltree *tree, const struct stretch *stretch,
		   double min_percent);
void activity_free(struct activity *activity);

/* The shortest round time that is at least @ns: 100 ms, 250 ms, 500 ms, 1 s... */
uint64_t round_time_up(uint64_t ns);

static inline uint64_t in_all_states(const struct by_state *counts)
{
	uint64_t sum = 0;

	for (int state = 0; state < NR_THREAD_STATES; state++)
		sum += counts->samples[state];
	return sum;
}

/* Its class in flame.css. */
static inline const char *state_style(enum thread_state state)
{
	return state ? state_names[state] : "mixed";
}

#endif
