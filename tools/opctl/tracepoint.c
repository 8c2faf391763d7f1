// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "opctl/tracepoint.h"

#define TRACEFS "/sys/kernel/tracing"
#define EVENTS TRACEFS "/events/"

/* Leaves the cause of a failure in errno. */
static bool reach_tracefs(void)
{
	if (!access(EVENTS, F_OK))
		return true;
	return errno == ENOENT &&
	       !mount("tracefs", TRACEFS, "tracefs",
		      MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL);
}

uint64_t tracepoint_id(const char *name)
{
	char *path = xasprintf(EVENTS "%s/id", name), line[32] = "";
	uint64_t id;
	FILE *in;

	if (!reach_tracefs())
		die_errno(
			"%s is no event of this CPU, and tracepoints need " TRACEFS,
			escape(name));
	*strchr(path, ':') = '/';
	in = fopen(path, "re");
	if (!in && errno == ENOENT)
		die("%s: there is no such event or tracepoint; see 'opctl events'",
		    escape(name));
	if (!in || !fgets(line, sizeof(line), in))
		die_errno("cannot read %s", escape(path));
	line[strcspn(line, "\n")] = '\0';
	if (!parse_u64(line, 10, &id))
		die("%s holds no number", escape(path));
	fclose(in);
	free(path);
	return id;
}

void tracepoint_visit(void (*visit)(const char *name, const char *description,
				    void *data),
		      void *data)
{
	glob_t ids;

	if (!reach_tracefs() || glob(EVENTS "*/*/id", 0, NULL, &ids))
		return;
	for (size_t i = 0; i < ids.gl_pathc; i++) {
		char *name = ids.gl_pathv[i] + strlen(EVENTS);

		*strrchr(name, '/') = '\0';
		*strchr(name, '/') = ':';
		visit(name, "", data);
	}
	globfree(&ids);
}
