// SPDX-License-Identifier: GPL-2.0
#include "lib/base/util.h"
#include "lib/profile/cgroup.h"
#include "lib/stream/cgroups.h"

struct cgroup *cgroups_find(const struct cgroups *cgroups, uint64_t cookie)
{
	uint32_t hash = hash_finish(hash_word(0, cookie));

	index_for_each(&cgroups->index, hash, slot)
		if (cgroups->known[slot->id].cookie == cookie)
			return &cgroups->known[slot->id];
	return NULL;
}

void cgroups_add(struct cgroups *cgroups, uint64_t cookie, const char *path)
{
	struct cgroup *cgroup = cgroups_find(cgroups, cookie);
	char container[CONTAINER_NAME_SIZE];

	if (!cgroup) {
		index_add(&cgroups->index, hash_finish(hash_word(0, cookie)),
			  cgroups->nr_known);
		cgroup = ARRAY_APPEND(cgroups->known, cgroups->nr_known);
	}
	cgroup->cookie = cookie;
	cgroup->path = strtab_intern(&cgroups->strings, path);
	container_of_cgroup(path, container);
	cgroup->container = strtab_intern(&cgroups->strings, container);
}

void cgroups_free(struct cgroups *cgroups)
{
	free(cgroups->known);
	index_free(&cgroups->index);
	strtab_free(&cgroups->strings);
}
