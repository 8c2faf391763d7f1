// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fleet/privilege.h"
#include "lib/base/escape.h"
#include "lib/base/util.h"

struct account account_find(const char *user)
{
	const struct passwd *entry;

	if (geteuid())
		return (struct account){ geteuid(), getegid() };
	entry = getpwnam(user);
	if (!entry)
		die("there is no user '%s'; name one with --run-as",
		    escape(user));
	if (!entry->pw_uid || !entry->pw_gid)
		die("--run-as needs a user without privilege, not '%s'",
		    escape(user));
	return (struct account){ entry->pw_uid, entry->pw_gid };
}

static void become(const struct account *account)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
						   0 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
	uid_t uid = account->uid;
	gid_t gid = account->gid;

	if ((!geteuid() && setgroups(0, NULL)) || setresgid(gid, gid, gid) ||
	    setresuid(uid, uid, uid) || syscall(SYS_capset, &header, none) ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    /* The user's other processes must not read the credentials. */
	    prctl(PR_SET_DUMPABLE, 0) || chdir("/"))
		die_errno("cannot give up privilege");
	/* Nor may it type into root's terminal. */
	setsid();
}

static sigset_t stop_set(void)
{
	struct sigaction hangup;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	return set;
}

int stop_signals(void)
{
	sigset_t set = stop_set();
	int fd = signalfd(-1, &set, SFD_CLOEXEC);

	if (fd < 0)
		die_errno("cannot handle signals");
	return fd;
}

pid_t fork_unprivileged(const struct account *account, int type, int *socket)
{
	sigset_t set = stop_set();
	int ends[2];
	pid_t child;

	sigprocmask(SIG_BLOCK, &set, NULL);
	if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends))
		die_errno("cannot make a socket");
	child = fork();
	if (child < 0)
		die_errno("cannot start a process");
	*socket = ends[!child];
	close(ends[!!child]);
	if (!child)
		become(account);
	return child;
}

int join_unprivileged(pid_t child, int socket)
{
	int status;

	shutdown(socket, SHUT_WR);
	if (waitpid(child, &status, 0) < 0)
		die_errno("cannot wait for the process that speaks HTTP");
	if (WIFSIGNALED(status))
		warnx("the process that speaks HTTP has ended: %s",
		      strsignal(WTERMSIG(status)));
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
