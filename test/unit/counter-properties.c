// SPDX-License-Identifier: GPL-2.0
/* counter-properties PROPERTY SEED: tries the module's counter arithmetic. */
#include "support/kernel/kernel.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define s8 int8_t
#define s64 int64_t

#include "perfctr/backend/arith.h"

#define TRIALS 100000
#define NR_FIXED 3
#define NR_KINDS 12
#define MAX_WANTS 8

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *text)
{
	if (!holds)
		errx(1, "not so: %s", text);
}

/* Of every magnitude alike, so that the ends of the range come up. */
static u64 any_number(void)
{
	u64 bits = (u64)(u32)mrand48() << 32 | (u32)mrand48();

	return bits >> lrand48() % 64;
}

/* The differences of a narrow counter add up to the true 64-bit count. */
static void differences(void)
{
	u64 mask = UINT64_MAX >> lrand48() % 33, half = mask >> 1;
	u64 counter = -any_number() & mask, truth = 0, sum = 0, delta;

	for (int i = 0; i < 20; i++) {
		u64 start = counter, events = i ? any_number() & half : half;

		counter = (counter + events) & mask;
		CHECK(np_counter_delta(start, counter, mask, &delta));
		truth += events;
		sum += delta;
	}
	CHECK(sum == truth);

	/* One that was set back is never taken for one that raced ahead. */
	CHECK(!np_counter_delta(counter,
				(counter - 1 - (any_number() & half)) & mask,
				mask, &delta));
}

static void clock_steps(void)
{
	u64 start = -any_number(), step = any_number() >> 1;

	CHECK(np_elapsed(start, start + step) == step);
	CHECK(np_elapsed(start, start - step) == 0);
}

static void coverage(void)
{
	u64 time = any_number() | 1, lost = any_number() % time;
	double error;

	if (lrand48() % 2)
		lost = time - lost;
	error = np_coverage(time, lost) -
		(double)(time - lost) / time * NP_FULL_COVERAGE;
	CHECK(error > -1.001 && error < 1.001);
	CHECK((np_coverage(time, lost) == NP_FULL_COVERAGE) == !lost);
	CHECK(!np_coverage(time, lost) == (lost == time));
}

static struct np_overflow overflow;

/* Like Intel's: some events fit only low counters, and some a fixed one too. */
static struct np_pmu_code event_code(unsigned int kind, unsigned int nr_general)
{
	struct np_pmu_code code = { kind + 1, BIT(nr_general) - 1 };

	if (kind < 2 * NR_FIXED)
		code.counters |= BIT(nr_general + kind / 2);
	else if (kind >= NR_KINDS - 3)
		code.counters &= 0x3;
	return code;
}

static int choosiest_first(const void *left, const void *right)
{
	const struct np_want *a = left, *b = right;

	return __builtin_popcountl(a->code.counters) -
	       __builtin_popcountl(b->code.counters);
}

static unsigned int any_set(struct np_want *wants, unsigned int nr_general)
{
	unsigned int nr = 1 + lrand48() % MAX_WANTS;

	for (unsigned int i = 0; i < nr; i++)
		wants[i] = (struct np_want){
			.code = event_code(lrand48() % NR_KINDS, nr_general),
			.overflow = lrand48() % 16 ? NULL : &overflow,
		};
	qsort(wants, nr, sizeof(*wants), choosiest_first);
	return nr;
}

/* Whether there is any way at all, by trying each. */
static bool could_fit(const struct np_want *wants, unsigned int index,
		      unsigned int nr, unsigned long free)
{
	if (index == nr)
		return true;
	for (unsigned int i = 0; i < index && !wants[index].overflow; i++)
		if (!wants[i].overflow &&
		    wants[i].code.select == wants[index].code.select)
			return could_fit(wants, index + 1, nr, free);

	for (unsigned long left = free & wants[index].code.counters; left;
	     left &= left - 1)
		if (could_fit(wants, index + 1, nr, free & ~BIT(__ffs(left))))
			return true;
	return false;
}

static void check_placement(const struct np_layout *before,
			    const struct np_layout *after,
			    const struct np_want *wants, unsigned int nr,
			    const s8 *counters)
{
	for (unsigned int i = 0; i < NP_PMU_MAX_COUNTERS; i++)
		if (before->busy & BIT(i))
			CHECK(after->select[i] == before->select[i]);

	for (unsigned int i = 0; i < nr; i++) {
		if (counters[i] == NP_NO_COUNTER)
			continue;
		CHECK(BIT(counters[i]) & wants[i].code.counters & before->free);
		CHECK(BIT(counters[i]) & after->busy);
		if (!wants[i].overflow) {
			CHECK(after->select[counters[i]] ==
			      wants[i].code.select);
			continue;
		}
		CHECK(!(BIT(counters[i]) & before->busy));
		for (unsigned int other = 0; other < nr; other++)
			CHECK(other == i || counters[other] != counters[i]);
	}
}

static bool reloads(const struct np_want *wants, unsigned int nr)
{
	while (nr--)
		if (wants[nr].overflow)
			return true;
	return false;
}

/* Sets come and go on one CPU, alone or beside those before them. */
static void placement(void)
{
	unsigned int nr_general = 2 + lrand48() % 5;
	struct np_layout layout = {
		.free = (BIT(nr_general + NR_FIXED) - 1) & ~BIT(lrand48() % 16),
	};

	for (int i = 0; i < 4; i++) {
		struct np_want wants[MAX_WANTS];
		unsigned int nr = any_set(wants, nr_general), placed;
		struct np_layout before, again;
		s8 counters[MAX_WANTS];

		if (lrand48() % 2)
			layout.busy = 0;
		before = layout;
		placed = nr - np_layout_place(&layout, wants, nr, 0, counters);
		check_placement(&before, &layout, wants, nr, counters);
		if (before.busy)
			continue;

		/* What stale events lie about never keeps a set from fitting. */
		CHECK((placed == nr) == could_fit(wants, 0, nr, layout.free));

		/* And the next task with the same events changes no register. */
		again = layout;
		again.busy = 0;
		np_layout_place(&again, wants, nr, 0, counters);
		if (placed == nr && !reloads(wants, nr))
			CHECK(!memcmp(again.select, layout.select,
				      sizeof(again.select)));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*try)(void);
	} properties[] = {
		{ "differences", differences },
		{ "clock", clock_steps },
		{ "coverage", coverage },
		{ "placement", placement },
	};

	for (size_t i = 0;
	     argc == 3 && i < sizeof(properties) / sizeof(*properties); i++) {
		if (strcmp(argv[1], properties[i].name))
			continue;
		srand48(atol(argv[2]));
		for (int trial = 0; trial < TRIALS; trial++)
			properties[i].try();
		return 0;
	}
	errx(2, "usage: counter-properties PROPERTY SEED");
}
