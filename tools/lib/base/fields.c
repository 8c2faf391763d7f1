// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "lib/base/fields.h"
#include "lib/base/util.h"

char *read_field(const char *path, const char *key)
{
	size_t length = strlen(key), size = 0;
	char *line = NULL, *value = NULL;
	FILE *file = fopen(path, "re");

	if (!file)
		return NULL;
	while (!value && getline(&line, &size, file) > 0) {
		char *rest;

		if (strncmp(line, key, length) != 0)
			continue;
		rest = line + length;
		if (length && !strchr(" \t\n", *rest))
			continue;
		rest += strspn(rest, " \t");
		value = xstrndup(rest, strcspn(rest, "\n"));
	}
	free(line);
	fclose(file);
	return value;
}

char *read_cpuinfo(const char *key)
{
	char *rest = read_field("/proc/cpuinfo", key);
	char *value = rest ? xstrdup(rest + strspn(rest, ": ")) : NULL;

	free(rest);
	return value;
}
