// SPDX-License-Identifier: GPL-2.0
/*
 * libdebuginfod is loaded only when it is wanted, as libdw loads it: it brings
 * curl and TLS along, which would slow every start and rule out a static build.
 */
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/util.h"
#include "lib/symbols/debuginfod.h"

#define LIBRARY "libdebuginfod.so.1"
#define SERVERS "DEBUGINFOD_URLS"

static const char *const kind_names[] = {
	[FETCH_PROGRAM] = "",
	[FETCH_DEBUG_FILE] = "the debug file of ",
	[FETCH_SOURCE] = "the source file ",
};

/* With a length of 0, a build ID is in hex. */
static struct {
	void *(*begin)(void);
	void (*set_progressfn)(void *client,
			       int (*progress)(void *client, long done,
					       long all));
	const char *(*get_url)(void *client);
	int (*find_executable)(void *client, const char *build_id, int length,
			       char **path);
	int (*find_debuginfo)(void *client, const char *build_id, int length,
			      char **path);
	int (*find_source)(void *client, const char *build_id, int length,
			   const char *name, char **path);
} debuginfod;

static struct {
	enum fetched_kind kind;
	const char *name;
	bool announced;
} current;

static bool allowed;
static void *connection;

bool fetching_allow(void)
{
	const char *servers = getenv(SERVERS) ?: "";

	allowed = servers[strspn(servers, " ")];
	return allowed;
}

void fetching_refuse(void)
{
	unsetenv(SERVERS);
	allowed = false;
}

/* There is a URL once a server has begun to send, and none for a cached file. */
static int announce(void *client, long done __maybe_unused, long all)
{
	const char *url = debuginfod.get_url(client);
	char size[32] = "";

	if (!url || current.announced)
		return 0;
	current.announced = true;
	if (all >= 1 << 20)
		snprintf(size, sizeof(size), " (%ld MiB)", all >> 20);
	warnx("fetching %s%s%s; --no-debuginfod refuses",
	      kind_names[current.kind], escape(current.name), size);
	return 0;
}

#define BIND(library, name) \
	(debuginfod.name = dlsym(library, "debuginfod_" #name))

static bool load_library(void)
{
	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!library || !BIND(library, begin) ||
	    !BIND(library, set_progressfn) || !BIND(library, get_url) ||
	    !BIND(library, find_executable) || !BIND(library, find_debuginfo) ||
	    !BIND(library, find_source)) {
		warnx(SERVERS " is set, but nothing can be fetched: %s",
		      dlerror());
		return false;
	}
	connection = debuginfod.begin();
	if (!connection)
		die("out of memory");
	debuginfod.set_progressfn(connection, announce);
	return true;
}

char *fetch_file(enum fetched_kind kind, const char *build_id, const char *name)
{
	char *path = NULL;
	int fd;

	if (!allowed || !*build_id || (kind == FETCH_SOURCE && *name != '/'))
		return NULL;
	allowed = connection || load_library();
	if (!allowed)
		return NULL;

	current.kind = kind;
	current.name = name;
	current.announced = false;
	if (kind == FETCH_PROGRAM)
		fd = debuginfod.find_executable(connection, build_id, 0, &path);
	else if (kind == FETCH_DEBUG_FILE)
		fd = debuginfod.find_debuginfo(connection, build_id, 0, &path);
	else
		fd = debuginfod.find_source(connection, build_id, 0, name,
					    &path);
	if (fd >= 0) {
		announce(connection, 0, 0);
		close(fd);
		return path;
	}
	/* A server that is down would cost its timeout for every image. */
	if (fd != -ENOENT && fd != -EFBIG) {
		warnx("cannot fetch %s%s: %s; asking for no more",
		      kind_names[kind], escape(name), strerror(-fd));
		allowed = false;
	}
	return NULL;
}
