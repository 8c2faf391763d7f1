/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of each image: asked for when first needed, and kept within a bound. */
#ifndef NMIPROF_LIB_UNWIND_TABLE_STORE_H
#define NMIPROF_LIB_UNWIND_TABLE_STORE_H

#include "lib/unwind/tables.h"

#define TABLE_STORE_LIMIT (48 << 20)

struct stored_tables {
	struct unwind_tables *tables; /* NULL unless they are here */
	uint64_t last_use;
	int64_t asked_ms;
	bool awaited, failed;
};

/* Set the first three members, and zero the rest. */
struct table_store {
	const struct profile *profile;
	void (*request)(uint32_t mapping, uint32_t pid, void *arg);
	void *arg;

	struct stored_tables *by_mapping;
	uint32_t nr_mappings;
	struct unwind_tables *vdsos[NR_ABIS];
	size_t size;
	uint64_t uses;
	/* Counts the tables that were freed, and with them what rows point to. */
	uint32_t evictions;
};

/* STEP_DONE, STEP_WAITING, STEP_NO_TABLES, or STEP_NO_RULE if there is no file. */
enum step table_store_get(struct table_store *store, uint32_t mapping,
			  const struct thread *thread,
			  const struct unwind_tables **tables);

/* Answers a request, and takes @tables over.  NULL if they could not be read. */
void table_store_put(struct table_store *store, uint32_t mapping,
		     struct unwind_tables *tables);

void table_store_add_vdso(struct table_store *store, const void *bytes,
			  size_t size);
void table_store_free(struct table_store *store);

#endif
