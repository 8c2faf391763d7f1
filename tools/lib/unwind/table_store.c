// SPDX-License-Identifier: GPL-2.0
#include "lib/base/clock.h"
#include "lib/base/util.h"
#include "lib/symbols/elf_file.h"
#include "lib/unwind/table_store.h"

static enum step get_vdso(const struct table_store *store,
			  const struct mapping *mapping, const struct abi *abi,
			  const struct unwind_tables **tables)
{
	bool is_vdso = !strcmp(mapping->path, "[vdso]") ||
		       !strcmp(mapping->path, "[vdso32]");

	/* arm64's has no tables, and keeps frame pointers. */
	if (abi->id == NP_ABI_ARM64 || !is_vdso)
		return STEP_NO_RULE;
	*tables = store->vdsos[abi->id];
	return *tables ? STEP_DONE : STEP_NO_TABLES;
}

enum step table_store_get(struct table_store *store, uint32_t mapping,
			  const struct thread *thread,
			  const struct unwind_tables **tables)
{
	const struct mapping *image = &store->profile->mappings[mapping];
	const struct abi *abi = thread->abi;
	struct stored_tables *stored;

	if (image->kind == MAPPING_VDSO)
		return get_vdso(store, image, abi, tables);
	if (image->kind != MAPPING_FILE)
		return STEP_NO_RULE;
	if (image->mtime == MAPPING_UNNAMED)
		return STEP_NO_TABLES;

	while (store->nr_mappings <= mapping)
		ARRAY_APPEND(store->by_mapping, store->nr_mappings);
	stored = &store->by_mapping[mapping];
	stored->last_use = ++store->uses;
	if (!stored->tables && !stored->awaited && !stored->failed) {
		stored->awaited = true;
		stored->asked_ms = now_ms();
		store->request(mapping, thread->pid, store->arg);
	}
	if (stored->awaited)
		return STEP_WAITING;
	*tables = stored->tables;
	return *tables && unwind_tables_abi(*tables) == abi ? STEP_DONE :
							      STEP_NO_TABLES;
}

static void evict_oldest(struct table_store *store)
{
	struct stored_tables *oldest = NULL;

	for (uint32_t i = 0; i < store->nr_mappings; i++) {
		struct stored_tables *stored = &store->by_mapping[i];

		if (stored->tables &&
		    (!oldest || stored->last_use < oldest->last_use))
			oldest = stored;
	}
	if (!oldest)
		return;
	store->size -= unwind_tables_size(oldest->tables);
	unwind_tables_free(oldest->tables);
	oldest->tables = NULL;
	store->evictions++;
}

void table_store_put(struct table_store *store, uint32_t mapping,
		     struct unwind_tables *tables)
{
	struct stored_tables *stored = &store->by_mapping[mapping];

	/* The newest are beyond the limit, or huge ones would drive out all others. */
	while (store->size > TABLE_STORE_LIMIT)
		evict_oldest(store);
	stored->tables = tables;
	stored->awaited = false;
	stored->failed = !tables;
	stored->last_use = ++store->uses;
	store->size += tables ? unwind_tables_size(tables) : 0;
}

void table_store_add_vdso(struct table_store *store, const void *bytes,
			  size_t size)
{
	static const struct mapping vdso = { MAPPING_VDSO, "[vdso]",
					     .build_id = "" };
	struct unwind_tables *tables = NULL;
	const struct abi *abi = NULL;
	struct image *image = NULL;
	struct elf_file file;
	char *error = NULL;

	if (elf_file_from_memory(&file, bytes, size, vdso.path))
		image = image_from_file(&vdso, file, &(struct image_paths){},
					&error);
	if (image)
		tables = unwind_tables_of(image);
	if (tables)
		abi = unwind_tables_abi(tables);
	if (abi && !store->vdsos[abi->id])
		store->vdsos[abi->id] = tables;
	else
		unwind_tables_free(tables);
	image_close(image);
	free(error);
}

void table_store_free(struct table_store *store)
{
	for (uint32_t i = 0; i < store->nr_mappings; i++)
		unwind_tables_free(store->by_mapping[i].tables);
	for (int i = 0; i < NR_ABIS; i++)
		unwind_tables_free(store->vdsos[i]);
	free(store->by_mapping);
}
