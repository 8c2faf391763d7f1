/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stages of readprof: live.c or snapshot.c fills in the input, rows.c sums
 * its bins by symbol, print.c lays the sums out, and advice.c adds what the
 * module's status says about them.
 */
#ifndef NMIPROF_READPROF_READPROF_H
#define NMIPROF_READPROF_READPROF_H

#include "lib/analysis/bins.h"
#include "lib/symbols/kmap.h"

struct options {
	const char *map_path;
	const char *profile_path;
	const char *save_path;
	enum bins_order order;
	int multiplier;
	bool all;
	bool counters;
	bool histbin;
	bool info;
	bool legacy;
	bool reset;
	bool sort;
	bool verbose;
};

struct input {
	struct bins *bins;
	struct kmap *map;
	/* The text of the module's files of these names, or NULL. */
	char *status;
	char *top;
};

struct row {
	const char *name;
	const char *module; /* if set, only name and count are known */
	uint64_t address;
	uint64_t size;
	uint64_t count;
	size_t first_bin;
	size_t end_bin;
	size_t first_counter; /* where the list of -s starts */
};

struct table {
	struct row *rows;
	size_t nr_rows;
	uint64_t text_size;
	uint64_t in_text;
	uint64_t in_modules;
	uint64_t unknown;
};

/* live.c */
const char *live_profile_path(const struct options *options);
bool live_is_profile(const char *path);
void live_reset(const struct options *options);
void live_read_module(struct input *input, const char *profile_path);
void live_check_map(const struct kmap *map, const char *path);
struct kmap *live_find_map(const struct bins *bins);

/* snapshot.c */
bool snapshot_detect(const char *data);
void snapshot_parse(struct input *input, const char *data, size_t size,
		    const char *path);
void snapshot_save(const struct input *input, const char *path);

/* rows.c */
void rows_sum(struct table *table, struct input *input,
	      const struct options *options);
void rows_sum_legacy(struct table *table, const struct input *input,
		     const struct options *options);
void rows_sort(struct table *table);

/* print.c */
void print_table(const struct table *table, const struct input *input,
		 const struct options *options);

/* status.c: what follows "@key " at the start of a line, or "". */
const char *status_value(const char *status, const char *key);
bool status_is(const char *status, const char *key, const char *wanted);

/* advice.c */
void advise(const struct table *table, const struct input *input);

#endif
