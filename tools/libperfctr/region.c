// SPDX-License-Identifier: GPL-2.0
/*
 * The counters run from open to close.  A region is the difference of two
 * readings, so that starting and stopping need no system call.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libperfctr/include/perfctr-region.h"
#include "libperfctr/self.h"

/**
 * struct perfctr_region - see perfctr-region.h
 * @is_tsc: for each event, whether it is the TSC that counts it
 * @names: the events' names, which point into @text
 */
struct perfctr_region {
	struct self self;
	unsigned int size;
	bool is_tsc[NMIPROF_MAX_EVENTS];
	bool started;
	uint64_t at_start[NMIPROF_MAX_EVENTS];
	uint64_t counts[NMIPROF_MAX_EVENTS];
	const char *names[NMIPROF_MAX_EVENTS];
	char text[NMIPROF_STATE_SIZE];
};

static unsigned int count_words(const char *text)
{
	static const char separators[] = " \t\r\n,";
	unsigned int nr = 0;

	for (text += strspn(text, separators); *text; nr++) {
		text += strcspn(text, separators);
		text += strspn(text, separators);
	}
	return nr;
}

static int start_counting(struct perfctr_region *region, int fd,
			  const char *events)
{
	struct nmiprof_state state;

	if (snprintf(region->text, sizeof(region->text), "private %s",
		     events) >= (int)sizeof(region->text))
		return nmiprof_fail(E2BIG, "the list of events is too long");
	if (nmiprof_write(fd, region->text))
		return -1;
	if (nmiprof_read_state(fd, region->text, &state))
		return nmiprof_fail(errno, "cannot read the counts");

	region->size = count_words(events);
	/* There is always a row for the TSC. */
	if (strchr(events, '=') ||
	    region->size + !strstr(events, "tsc") > state.nr_rows ||
	    region->size > NMIPROF_MAX_EVENTS)
		return nmiprof_fail(EINVAL, "only events may be named");
	for (unsigned int i = 0; i < region->size; i++) {
		const struct nmiprof_row *row = &state.rows[i];

		region->names[i] = row->from_tsc ? "cycles(tsc)" : row->name;
		region->is_tsc[i] = row->from_tsc || !strcmp(row->name, "tsc");
	}
	return 0;
}

struct perfctr_region *perfctr_region_open(const char *events)
{
	struct perfctr_region *region = calloc(1, sizeof(*region));
	int fd;

	if (!region) {
		nmiprof_fail(ENOMEM, "out of memory");
		return NULL;
	}
	fd = nmiprof_open(getpid(), gettid(), "control", O_RDWR);
	if (fd >= 0 && start_counting(region, fd, events))
		close(fd);
	else if (fd >= 0 && !nmiprof_self_map(&region->self, fd))
		return region;
	free(region);
	return NULL;
}

void perfctr_region_close(struct perfctr_region *region)
{
	if (region)
		nmiprof_self_close(&region->self);
	free(region);
}

static __attribute__((noinline)) int
ask_kernel(const struct perfctr_region *region, uint64_t *counts)
{
	char text[NMIPROF_STATE_SIZE];
	struct nmiprof_state state;

	if (nmiprof_read_state(region->self.fd, text, &state))
		return -1;
	for (unsigned int i = 0; i < region->size; i++)
		counts[i] = state.rows[i].count;
	return 0;
}

static bool read_page(const struct perfctr_region *region, unsigned int index,
		      uint64_t *count)
{
	return region->is_tsc[index] ? self_read_tsc(&region->self, count) :
				       self_read(&region->self, index, count);
}

static int read_all(const struct perfctr_region *region, uint64_t *counts)
{
	for (unsigned int i = 0; i < region->size; i++)
		if (!read_page(region, i, &counts[i]))
			return ask_kernel(region, counts);
	return 0;
}

int perfctr_region_start(struct perfctr_region *region)
{
	region->started = !read_all(region, region->at_start);
	return region->started ? 0 : -1;
}

int perfctr_region_stop(struct perfctr_region *region)
{
	uint64_t now[NMIPROF_MAX_EVENTS];

	if (read_all(region, now))
		return -1;
	if (!region->started)
		return nmiprof_fail(EINVAL, "the region has not been started");
	region->started = false;
	for (unsigned int i = 0; i < region->size; i++)
		region->counts[i] += now[i] - region->at_start[i];
	return 0;
}

void perfctr_region_reset(struct perfctr_region *region)
{
	memset(region->counts, 0, sizeof(region->counts));
}

unsigned int perfctr_region_size(const struct perfctr_region *region)
{
	return region->size;
}

const char *perfctr_region_name(const struct perfctr_region *region,
				unsigned int index)
{
	return region->names[index];
}

uint64_t perfctr_region_count(const struct perfctr_region *region,
			      unsigned int index)
{
	return region->counts[index];
}

double perfctr_region_coverage(const struct perfctr_region *region,
			       unsigned int index)
{
	char text[NMIPROF_STATE_SIZE];
	struct nmiprof_state state;

	if (nmiprof_read_state(region->self.fd, text, &state))
		return -1;
	return state.rows[index].coverage;
}

/* Apart, so that the usual path needs no stack frame. */
static __attribute__((noinline)) uint64_t
read_slowly(const struct perfctr_region *region, unsigned int index)
{
	uint64_t counts[NMIPROF_MAX_EVENTS] = {};

	if (read_page(region, index, &counts[index]) ||
	    !ask_kernel(region, counts))
		return counts[index];
	return UINT64_MAX;
}

uint64_t perfctr_region_read(const struct perfctr_region *region,
			     unsigned int index)
{
	uint64_t count;

	if (self_read(&region->self, index, &count))
		return count;
	return read_slowly(region, index);
}
