// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/capability.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/escape.h"
#include "lib/base/fields.h"
#include "lib/base/util.h"
#include "lib/client/module.h"

#define OPROFILEFS_MAGIC 0x6f70726f
#define LOAD_PARAMETERS "profile=off"
#define LOCKDOWN_FILE "/sys/kernel/security/lockdown"

/* Where "make" leaves the programs' directories and the module, in a checkout. */
#define BUILT_TOOLS "/build"
#define BUILT_MODULE "/nmiprof.ko"

static bool has_capability(unsigned int capability)
{
	char *mask = read_field("/proc/self/status", "CapEff:");
	uint64_t bits;
	bool has = mask && parse_u64(mask, 16, &bits) && bits >> capability & 1;

	free(mask);
	return has;
}

void oprofilefs_die(const char *what)
{
	int error = errno;
	char *why = read_field(OPROFILEFS "/status", "error");

	die("cannot %s: %s", what,
	    why && strcmp(why, "none") != 0 ? why : strerror(error));
}

bool module_is_loaded(void)
{
	return !access(NMIPROF_PROC, F_OK);
}

bool oprofilefs_is_mounted(void)
{
	struct statfs status;

	return !statfs(OPROFILEFS, &status) &&
	       status.f_type == OPROFILEFS_MAGIC;
}

static bool first_line_has(const char *path, const char *text)
{
	char *line = read_first_line(path);
	bool has = line && strstr(line, text);

	free(line);
	return has;
}

static const char *why_missing(void)
{
	struct utsname uts;

	uname(&uts);
	if (access(xasprintf("/lib/modules/%s/build/Makefile", uts.release),
		   F_OK))
		return xasprintf(
			"it is not built for kernel %s, whose headers are missing; install them (linux-headers-%s), then build and install the module",
			uts.release, uts.release);
	return xasprintf(
		"it is not installed for kernel %s; build and install it, or name the file in NMIPROF_MODULE",
		uts.release);
}

/* @said is what the loader made of @error. */
static void refuse_load(int error, const char *said)
{
	bool locked = first_line_has(LOCKDOWN_FILE, "[integrity]") ||
		      first_line_has(LOCKDOWN_FILE, "[confidentiality]");
	const char *why = said;

	if (error == ENOENT)
		why = why_missing();
	else if (error == EPERM &&
		 first_line_has("/proc/sys/kernel/modules_disabled", "1"))
		why = "kernel.modules_disabled is set, until the next boot";
	else if (error == EPERM && locked)
		why = "the kernel is locked down, and takes only signed modules; sign it with a key that the kernel trusts (see mokutil)";
	else if (error == EKEYREJECTED || error == ENOKEY)
		why = "the kernel takes only signed modules; sign it with a key that the kernel trusts (see mokutil)";
	else if (error == ENOEXEC)
		why = "it was built for another kernel; build it again";
	else if (error == EPERM)
		why = "not permitted; a container cannot load modules, and a locked-down kernel takes only signed ones";
	die("cannot load the nmiprof module: %s", why);
}

static void load_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), error;

	if (fd < 0)
		die_errno("cannot load the nmiprof module: %s", escape(path));
	error = syscall(SYS_finit_module, fd, LOAD_PARAMETERS, 0) ? errno : 0;
	close(fd);
	/* From the kernel, ENOENT means a symbol that it does not export. */
	if (error && error != EEXIST)
		refuse_load(error == ENOENT ? ENOEXEC : error,
			    xasprintf("%s; see dmesg", strerror(error)));
}

/* The module of the checkout that we run from, if it has our own owner. */
static char *module_beside_us(void)
{
	char *tool = realpath("/proc/self/exe", NULL), *path = NULL;
	char *last = tool ? strrchr(dirname(dirname(tool)), '/') : NULL;
	struct stat ours, its;

	if (last && !strcmp(last, BUILT_TOOLS)) {
		path = xasprintf("%.*s" BUILT_MODULE, (int)(last - tool), tool);
		if (stat("/proc/self/exe", &ours) || lstat(path, &its) ||
		    its.st_uid != ours.st_uid) {
			free(path);
			path = NULL;
		}
	}
	free(tool);
	return path;
}

static void exec_modprobe(int output)
{
	static char *const argv[] = { "modprobe", "nmiprof", LOAD_PARAMETERS,
				      NULL };

	dup2(output, STDOUT_FILENO);
	dup2(output, STDERR_FILENO);
	execvp(argv[0], argv);
	execv("/sbin/modprobe", argv);
	dprintf(output, "modprobe is not installed");
	_exit(EXIT_FAILURE);
}

/* modprobe's exit status does not give the errno, but its message does. */
static int errno_in(const char *message)
{
	static const int known[] = { EKEYREJECTED, ENOKEY, EPERM, ENOEXEC,
				     ENOENT };
	bool mismatch = strcasestr(message, "invalid module format") ||
			strcasestr(message, "unknown symbol");

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (strcasestr(message, strerror(known[i])) ||
		    (mismatch && known[i] == ENOEXEC))
			return known[i];
	return strstr(message, "not found") ? ENOENT : 0;
}

static void run_modprobe(void)
{
	char said[1024];
	size_t used = 0;
	ssize_t size;
	int ends[2];
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		die_errno("cannot run modprobe");
	pid = fork();
	if (pid < 0)
		die_errno("cannot run modprobe");
	if (!pid)
		exec_modprobe(ends[1]);
	close(ends[1]);
	while ((size = read(ends[0], said + used, sizeof(said) - 1 - used)) > 0)
		used += size;
	close(ends[0]);
	waitpid(pid, NULL, 0);

	said[used - (used && said[used - 1] == '\n')] = '\0';
	if (!module_is_loaded())
		refuse_load(errno_in(said),
			    *said ? escape(said) : "modprobe did not load it");
}

void module_load(void)
{
	const char *named = secure_getenv("NMIPROF_MODULE");
	char *built;

	if (module_is_loaded())
		return;
	if (!has_capability(CAP_SYS_MODULE))
		die("the nmiprof module is not loaded, and only root can load it");
	built = module_beside_us();
	if (named && *named)
		load_file(named);
	else if (built)
		load_file(built);
	else
		run_modprobe();
	free(built);
}

/* False, with errno set, if it is not mounted afterwards. */
static bool mount_oprofilefs(void)
{
	if (mkdir(OPROFILEFS, 0755) && errno != EEXIST)
		return false;
	return !mount("nodev", OPROFILEFS, "oprofilefs", 0, NULL) ||
	       (errno == EBUSY && oprofilefs_is_mounted());
}

void oprofilefs_mount(void)
{
	if (oprofilefs_is_mounted())
		return;
	module_load();
	if (!has_capability(CAP_SYS_ADMIN))
		die(OPROFILEFS " is not mounted, and only root can mount it");
	if (!mount_oprofilefs())
		die_errno("cannot mount " OPROFILEFS);
}

void oprofilefs_try_to_mount(void)
{
	if (oprofilefs_is_mounted())
		return;
	module_load();
	mount_oprofilefs();
}
