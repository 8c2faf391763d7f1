// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/util.h"
#include "lib/profile/cgroup.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"
#define FULL_ID_DIGITS 64
#define HEX_DIGITS "0123456789abcdef"

/* These return what follows @prefix or precedes @suffix, or else NULL. */
static char *after(char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return text && !strncmp(text, prefix, length) ? text + length : NULL;
}

static char *before(char *text, const char *suffix)
{
	size_t length = text ? strlen(text) : 0;

	if (length <= strlen(suffix) ||
	    strcmp(text + length - strlen(suffix), suffix) != 0)
		return NULL;
	text[length - strlen(suffix)] = '\0';
	return text;
}

/*
 * ID, RUNTIME-ID, RUNTIME-ID.scope or SLICE:RUNTIME:ID.  The monitor that podman
 * and CRI-O start beside a container has its ID too, but is not in it.
 */
static char *runtime_id(char *part)
{
	for (char *id = part; *id; id += strcspn(id, "-:"), id += !!*id) {
		if (strspn(id, HEX_DIGITS) != FULL_ID_DIGITS ||
		    (id[FULL_ID_DIGITS] &&
		     strcmp(id + FULL_ID_DIGITS, ".scope") != 0))
			continue;
		if (strstr(part, "conmon-"))
			return NULL;
		id[CONTAINER_ID_DIGITS] = '\0';
		return id;
	}
	return NULL;
}

/* systemd writes a dash in a unit's name as \x2d. */
static char *unescape_unit(char *name)
{
	char *out = name;

	for (const char *in = name; *in; out++) {
		if (in[0] == '\\' && in[1] == 'x' && isxdigit(in[2] & 0xff) &&
		    isxdigit(in[3] & 0xff)) {
			*out = (char)strtoul((char[]){ in[2], in[3], 0 }, NULL,
					     16);
			in += 4;
		} else {
			*out = *in++;
		}
	}
	*out = '\0';
	return name;
}

/* May overwrite @part, which is one directory of a path. */
static const char *container_named_by(char *part, const char *parent)
{
	char *name = before(after(part, "machine-"), ".scope");

	if (!name)
		name = before(after(part, "systemd-nspawn@"), ".service");
	if (name)
		return unescape_unit(name);
	name = after(part, "lxc.payload.");
	if (name)
		return name;
	if (!strcmp(parent, "lxc") || !strcmp(parent, "lxc.payload"))
		return part;
	return runtime_id(part);
}

const char *container_of_cgroup(const char *cgroup,
				char name[CONTAINER_NAME_SIZE])
{
	char *copy = xstrdup(cgroup);
	const char *parent = "";

	*name = '\0';
	for (char *rest = copy; rest;) {
		char *part = strsep(&rest, "/");
		const char *found = container_named_by(part, parent);

		if (found && *found)
			snprintf(name, CONTAINER_NAME_SIZE, "%s", found);
		parent = part;
	}
	free(copy);
	return name;
}

bool cgroup_is_under(const char *cgroup, const char *ancestor)
{
	if (!*cgroup)
		return false;
	for (;;) {
		size_t length;

		cgroup += strspn(cgroup, "/");
		ancestor += strspn(ancestor, "/");
		length = strcspn(ancestor, "/");
		if (!length)
			return true;
		if (length != strcspn(cgroup, "/") ||
		    memcmp(cgroup, ancestor, length) != 0)
			return false;
		cgroup += length;
		ancestor += length;
	}
}

const char *cgroup_from_root(const char *path)
{
	size_t length = strlen(CGROUP_MOUNT);

	if (strncmp(path, CGROUP_MOUNT, length) != 0)
		return path;
	if (!path[length])
		return "/";
	return path[length] == '/' ? path + length : path;
}
