// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <inttypes.h>

#include "lib/analysis/bins.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"

/* Beyond any kernel, so a file that claims these has the other byte order. */
#define ABSURD_STEP (1 << 24)
#define ABSURD_TEXT_SIZE (512 << 20)

#define SMALLEST_PAGE 4096

/*
 * The step gives the byte order away.  Judging by the counts, as readprofile
 * does, goes wrong when they are large.
 */
static bool looks_swapped(uint32_t step, size_t nr_bins)
{
	return bswap_32(step) < step &&
	       (step >= ABSURD_STEP ||
		(uint64_t)step * nr_bins >= ABSURD_TEXT_SIZE);
}

static const char *why_unusable(const uint32_t *words, size_t size)
{
	if (!size)
		return "the profile is empty";
	if (size >= sizeof(*words) && __builtin_popcount(words[0]) != 1)
		return "not a profile: its first word, the step, is not a power of two";
	if (size < 2 * sizeof(*words))
		return "the profile is cut short: it has no bins";
	if (size % sizeof(*words))
		return "the profile is cut short: it ends inside a bin";
	return NULL;
}

struct bins *bins_parse(void *data, size_t size, const char *name,
			enum bins_order order, char **error)
{
	const char *problem = why_unusable(data, size);
	uint32_t *words = data;
	struct bins *bins;

	if (problem) {
		free(data);
		return fail(error, "%s: %s", escape(name), problem);
	}

	bins = xcalloc(1, sizeof(*bins));
	bins->data = data;
	bins->nr_bins = size / sizeof(*words) - 1;
	bins->swapped = order == BINS_ORDER_DETECT &&
			looks_swapped(words[0], bins->nr_bins);
	for (size_t i = 0; bins->swapped && i <= bins->nr_bins; i++)
		words[i] = bswap_32(words[i]);
	bins->step = words[0];
	bins->counts = words + 1;
	return bins;
}

void bins_free(struct bins *bins)
{
	if (bins)
		free(bins->data);
	free(bins);
}

char *bins_check_map(const struct bins *bins, const struct kmap *map)
{
	uint64_t covered = (uint64_t)bins->nr_bins * bins->step;
	uint64_t text = map->etext - map->stext;
	uint64_t needed = text / bins->step;

	if (!map->etext)
		return xstrdup("the map has no _etext, so it is cut short");

	/* The kernel rounds down, but a spare bin does no harm. */
	if (bins->nr_bins == needed || bins->nr_bins == needed + 1)
		return NULL;

	/* Many kernels end their text on a page; a cut hardly ever does. */
	if (bins->nr_bins > needed || bins->whole || !(covered % SMALLEST_PAGE))
		return xasprintf(
			"the map is of another kernel: its text is %" PRIu64
			" bytes, but the profile covers %" PRIu64,
			text, covered);
	return xasprintf(
		"the profile is cut short: it has %zu of the %" PRIu64
		" bins that the map needs (unless the map is of another kernel, a larger one)",
		bins->nr_bins, needed);
}
