// SPDX-License-Identifier: GPL-2.0
/* The lines of /proc/nmiprof/status. */
#include <string.h>

#include "readprof/readprof.h"

const char *status_value(const char *status, const char *key)
{
	size_t length = strlen(key);

	while (*status) {
		if (!strncmp(status, key, length) && status[length] == ' ')
			return status + length + strspn(status + length, " ");
		status = strchrnul(status, '\n');
		status += *status == '\n';
	}
	return "";
}

bool status_is(const char *status, const char *key, const char *wanted)
{
	const char *value = status_value(status, key);

	return strcspn(value, "\n ") == strlen(wanted) &&
	       !strncmp(value, wanted, strlen(wanted));
}
