// SPDX-License-Identifier: GPL-2.0
#include <gelf.h>
#include <string.h>
#include <sys/gmon_out.h>
#include <sys/param.h>

#include "lib/analysis/gmon.h"
#include "lib/base/clock.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"

#define BIN_BYTES 2 /* the finest that gprof can use */
#define MAX_SPAN (1 << 30)

struct hit {
	uint64_t address;
	uint64_t count;
};

struct arc {
	uint64_t from, to;
	uint64_t count;
};

struct gmon {
	FILE *out;
	const struct profile *profile;
	struct binary *binary;
	uint32_t mapping;
	size_t address_size;
	bool big_endian;
	struct hit *hits;
	struct arc *arcs;
	size_t nr_hits, nr_arcs;
};

/* Numbers have the size and byte order of the profiled program. */
static void put_number(const struct gmon *gmon, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		putc(value >> 8 * (gmon->big_endian ? size - 1 - i : i) & 0xff,
		     gmon->out);
}

/* 0 if the location is not in the image. */
static uint64_t address_of(const struct gmon *gmon, uint32_t id)
{
	const struct location *location = &gmon->profile->locations[id];
	const struct image_extent *extent;
	const struct symbol *symbol;
	uint64_t address;

	if (location->mapping != gmon->mapping)
		return 0;
	extent = image_extent_at(gmon->binary->image, location->offset);
	if (!extent)
		return 0;

	/* gprof gives a bin that two functions share to the second. */
	address = extent_address(extent, location->offset);
	symbol = binary_symbol(gmon->binary, location->offset);
	if (symbol && symbol->size > 1 && !(address % BIN_BYTES) &&
	    location->offset == symbol->start + symbol->size - 1)
		address--;
	return address;
}

static void collect(struct gmon *gmon, const struct sample *sample)
{
	const uint32_t *frames = profile_frames(gmon->profile, sample);
	uint64_t callee = address_of(gmon, frames[0]);

	if (callee)
		*ARRAY_APPEND(gmon->hits, gmon->nr_hits) =
			(struct hit){ callee, sample->count };
	for (unsigned int i = 1; i < sample->depth; i++) {
		uint64_t caller = address_of(gmon, frames[i]);

		if (caller && callee)
			*ARRAY_APPEND(gmon->arcs, gmon->nr_arcs) =
				(struct arc){ caller, callee, sample->count };
		callee = caller;
	}
}

static void put_histogram_header(const struct gmon *gmon, uint64_t low,
				 size_t nr_bins, const struct event *event)
{
	bool timed = event->clock && event->period &&
		     event->period <= NS_PER_SECOND / 10;
	char unit[sizeof(((struct gmon_hist_hdr *)NULL)->dimen)] = {};
	uint64_t rate = 1;

	/* The rate is a whole number, so a slow clock is left in samples. */
	if (timed)
		rate = (NS_PER_SECOND + event->period / 2) / event->period;
	strcpy(unit, timed ? "seconds" : "samples");

	putc(GMON_TAG_TIME_HIST, gmon->out);
	put_number(gmon, low, gmon->address_size);
	put_number(gmon, low + nr_bins * BIN_BYTES, gmon->address_size);
	put_number(gmon, nr_bins, sizeof(uint32_t));
	put_number(gmon, rate, sizeof(uint32_t));
	fwrite(unit, sizeof(unit), 1, gmon->out);
	putc(timed ? 's' : '1', gmon->out);
}

/* A bin has 16 bits, but gprof adds up records that have the same range. */
static void put_histograms(const struct gmon *gmon, uint64_t low, uint64_t high,
			   const struct event *event)
{
	size_t nr_bins = (high - low) / BIN_BYTES + 1;
	uint32_t *bins = xcalloc(nr_bins, sizeof(*bins));
	bool more = true;

	for (size_t i = 0; i < gmon->nr_hits; i++) {
		uint32_t *bin =
			&bins[(gmon->hits[i].address - low) / BIN_BYTES];

		*bin += MIN(gmon->hits[i].count, UINT32_MAX - *bin);
	}
	while (more) {
		more = false;
		put_histogram_header(gmon, low, nr_bins, event);
		for (size_t i = 0; i < nr_bins; i++) {
			uint32_t part = MIN(bins[i], UINT16_MAX);

			put_number(gmon, part, sizeof(uint16_t));
			bins[i] -= part;
			more |= bins[i] != 0;
		}
	}
	free(bins);
}

static int compare_arcs(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static void put_arcs(struct gmon *gmon)
{
	uint64_t count = 0;

	/* gprof refuses a file with no arcs, and ignores one that is empty. */
	if (!gmon->nr_arcs)
		*ARRAY_APPEND(gmon->arcs, gmon->nr_arcs) = (struct arc){};

	qsort(gmon->arcs, gmon->nr_arcs, sizeof(*gmon->arcs), compare_arcs);
	for (size_t i = 0; i < gmon->nr_arcs; i++) {
		const struct arc *arc = &gmon->arcs[i];

		count += arc->count;
		if (i + 1 < gmon->nr_arcs && !compare_arcs(arc, arc + 1))
			continue;
		putc(GMON_TAG_CG_ARC, gmon->out);
		put_number(gmon, arc->from, gmon->address_size);
		put_number(gmon, arc->to, gmon->address_size);
		put_number(gmon, MIN(count, UINT32_MAX), sizeof(uint32_t));
		count = 0;
	}
}

static char *put_file(struct gmon *gmon, const struct event *event)
{
	const char *path = gmon->binary->image->code.path;
	uint64_t low = UINT64_MAX, high = 0;

	for (size_t i = 0; i < gmon->nr_hits; i++) {
		low = MIN(low, gmon->hits[i].address);
		high = MAX(high, gmon->hits[i].address);
	}
	if (!gmon->nr_hits)
		return xasprintf("%s has no samples of %s", escape(path),
				 escape(event->name));
	if (high - low > MAX_SPAN)
		return xasprintf(
			"the samples in %s span more than the limit of 1 GiB",
			escape(path));

	fputs(GMON_MAGIC, gmon->out);
	put_number(gmon, GMON_VERSION, sizeof(uint32_t));
	for (size_t i = 0; i < sizeof(((struct gmon_hdr *)NULL)->spare); i++)
		putc(0, gmon->out);
	put_histograms(gmon, low - low % BIN_BYTES, high, event);
	put_arcs(gmon);
	return NULL;
}

char *gmon_write(FILE *out, struct binaries *binaries, uint32_t mapping,
		 uint32_t event)
{
	const struct profile *profile = binaries->profile;
	struct gmon gmon = {
		.out = out,
		.profile = profile,
		.binary = binaries_get(binaries, mapping),
		.mapping = mapping,
	};
	const struct image *image = gmon.binary->image;
	GElf_Ehdr header;
	char *error;

	if (!image)
		return xstrdup(gmon.binary->error);
	if (!gelf_getehdr(image->code.elf, &header) || header.e_type == ET_REL)
		return xasprintf(
			"%s is not linked, so gprof cannot tell its addresses apart",
			escape(image->code.path));
	gmon.address_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	gmon.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;

	for (uint32_t i = 0; i < profile->nr_samples; i++)
		if (profile->samples[i].event == event)
			collect(&gmon, &profile->samples[i]);
	error = put_file(&gmon, &profile->events[event]);
	free(gmon.hits);
	free(gmon.arcs);
	return error;
}
