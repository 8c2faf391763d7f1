// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <dirent.h>

#include "fleet/service.h"
#include "lib/base/util.h"

/* Has a link POD_NAMESPACE_CONTAINER-ID.log for each container. */
#define KUBELET_LOGS "/var/log/containers"
#define WORD_LIMIT 255

char *series_word(const char *text)
{
	char *word = xstrndup(text, WORD_LIMIT);

	for (char *c = word; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_.-/", *c))
			*c = '_';
	return word;
}

static void read_pod_names(struct pod_names *pods)
{
	DIR *directory = opendir(KUBELET_LOGS);
	const struct dirent *entry;

	pods->read = true;
	if (!directory)
		return;
	while ((entry = readdir(directory)))
		*ARRAY_APPEND(pods->links, pods->nr_links) =
			xstrdup(entry->d_name);
	closedir(directory);
}

void pod_names_free(struct pod_names *pods)
{
	for (size_t i = 0; i < pods->nr_links; i++)
		free(pods->links[i]);
	free(pods->links);
}

static char *name_container(const char *id, struct pod_names *pods)
{
	if (id[strspn(id, "0123456789abcdef")])
		return xstrdup(id);
	if (!pods->read)
		read_pod_names(pods);
	for (size_t i = 0; i < pods->nr_links; i++) {
		const char *space = strchr(pods->links[i], '_');
		const char *name = space ? strchr(space + 1, '_') : NULL;
		const char *end = name ? strrchr(name, '-') : NULL;

		if (end && !strncmp(end + 1, id, strlen(id)))
			return xasprintf("%.*s/%.*s", (int)(name - space - 1),
					 space + 1, (int)(end - name - 1),
					 name + 1);
	}
	return xstrdup("container");
}

static bool strip_suffix(char *text, const char *suffix)
{
	char *dot = strrchr(text, '.');

	if (!dot || dot == text || strcmp(dot, suffix) != 0)
		return false;
	*dot = '\0';
	return true;
}

/*
 * The first part of the path that is no slice; under a user's manager, the next
 * such.  What differs with each login or instance is left off.
 */
static char *name_unit(const char *cgroup)
{
	char *copy = xstrdup(cgroup), *rest = copy, *part, *name = "";

	while ((part = strsep(&rest, "/"))) {
		bool manager = !strncmp(part, "user@", strlen("user@"));

		if (!*part || strip_suffix(part, ".slice"))
			continue;
		name = part;
		if (strip_suffix(name, ".scope") || !strncmp(name, "run-", 4))
			name[strcspn(name, "-")] = '\0';
		strip_suffix(name, ".service");
		name[strcspn(name, "@")] = '\0';
		if (!manager)
			break;
	}
	name = xstrdup(*name ? name : "system");
	free(copy);
	return name;
}

char *service_of(const struct context *context, struct pod_names *pods)
{
	char *name, *word;

	if (*context->container)
		name = name_container(context->container, pods);
	else if (!*context->exe &&
		 !context->cgroup[strspn(context->cgroup, "/")])
		name = xstrdup("kernel");
	else
		name = name_unit(context->cgroup);
	word = series_word(name);
	free(name);
	return word;
}
