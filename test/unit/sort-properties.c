// SPDX-License-Identifier: GPL-2.0
/* sort-properties SEED: sort_keys() agrees with qsort(). */
#include "lib/base/sort.h"
#include "lib/base/util.h"

static int compare(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	if (a->major != b->major)
		return COMPARE(a->major, b->major);
	if (a->minor != b->minor)
		return COMPARE(a->minor, b->minor);
	return COMPARE(a->id, b->id);
}

static uint64_t random_bits(void)
{
	return (uint64_t)mrand48() << 32 | (uint32_t)mrand48();
}

/* Few bits vary, so that passes are skipped and keys are often equal. */
static uint64_t random_mask(void)
{
	uint64_t mask = 0;

	for (long bits = lrand48() % 10; bits; bits--)
		mask |= 1ULL << lrand48() % 64;
	return mask;
}

static void check(size_t count)
{
	struct sort_key *ours = xcalloc(count, sizeof(*ours));
	struct sort_key *theirs = xcalloc(count, sizeof(*theirs));
	uint64_t minor = random_mask(), major = random_mask();

	for (size_t i = 0; i < count; i++) {
		ours[i] = (struct sort_key){ random_bits() & minor,
					     random_bits() & major, i };
		theirs[i] = ours[i];
	}
	sort_keys(ours, count);
	qsort(theirs, count, sizeof(*theirs), compare);
	for (size_t i = 0; i < count; i++)
		if (compare(&ours[i], &theirs[i]))
			die("key %zu of %zu is out of place", i, count);
	free(ours);
	free(theirs);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		die("usage: sort-properties SEED");
	srand48(parse_option_number("SEED", argv[1], 0, UINT16_MAX));
	for (size_t count = 0; count < 600; count++)
		check(count);
	return 0;
}
