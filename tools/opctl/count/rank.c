// SPDX-License-Identifier: GPL-2.0
/* Ranks processes, threads, commands, cgroups, CPUs or packages by the first event. */
#include <fts.h>
#include <inttypes.h>
#include <mntent.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/count/rank.h"
#include "opctl/count/result.h"

struct cgroup_name {
	uint64_t id;
	char *path;
};

static int compare_ids(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	return COMPARE(a->id, b->id);
}

static int compare_comms(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	return strcmp(a->comm, b->comm);
}

/* The idle task and the row of other tasks are in no cgroup, and stay apart. */
static int compare_cgroups(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	if (a->id <= 0 || b->id <= 0)
		return compare_ids(a, b);
	return COMPARE(a->cgroup, b->cgroup);
}

static int largest_first(const void *left, const void *right)
{
	const struct count_row *a = left, *b = right;

	if (a->values[0].count != b->values[0].count)
		return COMPARE(b->values[0].count, a->values[0].count);
	return compare_row_keys(a, b);
}

static const struct {
	const char *heading;
	int (*compare)(const void *left, const void *right);
} sorts[] = {
	[SORT_PID] = { "pid command", compare_ids },
	[SORT_TID] = { "tid command", compare_ids },
	[SORT_COMM] = { "command", compare_comms },
	[SORT_CGROUP] = { "cgroup", compare_cgroups },
	[SORT_CPU] = { "cpu", compare_ids },
	[SORT_PACKAGE] = { "package", compare_ids },
};

/* A cgroup's ID is the inode number of its directory. */
static void read_cgroups(struct ranking *ranking, char *root)
{
	char *const roots[] = { root, NULL };
	FTS *walk =
		fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
	const FTSENT *entry;

	while (walk && (entry = fts_read(walk))) {
		const char *path = entry->fts_path + strlen(root);

		if (entry->fts_info == FTS_D)
			*ARRAY_APPEND(ranking->cgroups, ranking->nr_cgroups) =
				(struct cgroup_name){
					entry->fts_statp->st_ino,
					xstrdup(*path ? path : "/"),
				};
	}
	if (walk)
		fts_close(walk);
}

static void find_cgroups(struct ranking *ranking)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;

	while (mounts && !ranking->nr_cgroups && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			read_cgroups(ranking, mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
}

static bool counted_any(const struct count_row *row, size_t nr_events)
{
	for (size_t i = 0; i < nr_events; i++)
		if (row->values[i].count)
			return true;
	return false;
}

void ranking_make(struct ranking *ranking, const struct count_result *result,
		  enum count_sort sort)
{
	struct count_result merged = { .nr_events = result->nr_events };

	for (size_t i = 0; i < result->nr_rows; i++)
		if (is_sort_by_place(sort) ||
		    counted_any(&result->rows[i], result->nr_events))
			*ARRAY_APPEND(merged.rows, merged.nr_rows) =
				result->rows[i];
	result_merge_rows(&merged, sorts[sort].compare);
	if (merged.nr_rows)
		qsort(merged.rows, merged.nr_rows, sizeof(*merged.rows),
		      largest_first);

	*ranking = (struct ranking){
		.sort = sort,
		.heading = sorts[sort].heading,
		.rows = merged.rows,
		.nr_rows = merged.nr_rows,
	};
	if (sort == SORT_CGROUP)
		find_cgroups(ranking);
}

static void print_cgroup(const struct ranking *ranking, uint64_t id, FILE *out)
{
	for (size_t i = 0; i < ranking->nr_cgroups; i++) {
		if (ranking->cgroups[i].id == id) {
			fputs_escaped(ranking->cgroups[i].path, out);
			return;
		}
	}
	fprintf(out, "(cgroup %" PRIu64 ")", id);
}

void ranking_print_name(const struct ranking *ranking, size_t rank,
			const char *separator, FILE *out)
{
	const struct count_row *row = &ranking->rows[rank];

	if (is_sort_by_place(ranking->sort))
		fprintf(out, "%d", row->id);
	else if (ranking->sort == SORT_PID || ranking->sort == SORT_TID)
		fprintf(out, "%d%s%s", row->id, separator, escape(row->comm));
	else if (ranking->sort == SORT_CGROUP && row->id > 0)
		print_cgroup(ranking, row->cgroup, out);
	else
		fputs_escaped(row->comm, out);
}

void ranking_free(struct ranking *ranking)
{
	for (size_t i = 0; i < ranking->nr_cgroups; i++)
		free(ranking->cgroups[i].path);
	free(ranking->cgroups);
	free(ranking->rows);
}
