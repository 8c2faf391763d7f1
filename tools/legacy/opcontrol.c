// SPDX-License-Identifier: GPL-2.0
/* opcontrol's actions.  Each works whatever state the last one left. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/stat.h>
#include <unistd.h>

#include "legacy/daemon.h"
#include "legacy/event_spec.h"
#include "legacy/legacy.h"
#include "legacy/opcontrol.h"
#include "legacy/store.h"
#include "lib/client/module.h"

/* One opcontrol at a time.  The lock ends with the process. */
static void take_turn(void)
{
	int fd;

	make_directories(DAEMON_DIRECTORY);
	fd = open(DAEMON_DIRECTORY "/lock", O_WRONLY | O_CREAT | O_CLOEXEC,
		  0600);
	if (fd < 0 || flock(fd, LOCK_EX))
		die_errno("cannot lock " DAEMON_DIRECTORY);
}

static void say_absent(void)
{
	fputs("Daemon not running\n", stderr);
}

/* The daemon's settings if there is one, and otherwise the saved ones. */
static enum daemon_state in_force(const struct opcontrol *opcontrol,
				  struct settings *settings, pid_t *pid)
{
	enum daemon_state state = daemon_order(ORDER_STATUS, pid);

	if (state == DAEMON_ABSENT || !settings_load(settings, DAEMON_SETTINGS))
		*settings = opcontrol->settings;
	return state;
}

static void check_settings(const struct settings *settings)
{
	struct session_options options = {};
	struct profile profile = {};

	oprofilefs_mount();
	daemon_prepare(settings, &options, &profile, true);
	profile_free(&profile);
}

static void save_settings(const struct opcontrol *opcontrol)
{
	struct settings running;

	if (opcontrol->has_events)
		check_settings(&opcontrol->settings);
	make_directories(SETTINGS_DIRECTORY);
	settings_save(&opcontrol->settings, SETTINGS_PATH);
	if (in_force(opcontrol, &running, NULL) == DAEMON_RUNNING &&
	    !settings_equal(&running, &opcontrol->settings))
		warnx("the profiler is running; the new settings apply after --stop and --start");
}

static void do_init(const struct opcontrol *opcontrol)
{
	(void)opcontrol;
	oprofilefs_mount();
}

static void list_events(const struct opcontrol *opcontrol)
{
	char *argv[2] = { program_invocation_short_name };

	(void)opcontrol;
	if (!geteuid())
		module_load();
	optind = 0;
	cmd_ophelp(1, argv);
}

static void start_daemon(const struct opcontrol *opcontrol)
{
	const struct settings *settings = &opcontrol->settings;
	struct settings running;
	enum daemon_state state = in_force(opcontrol, &running, NULL);

	if (state == DAEMON_PAUSED && !access(SETTINGS_PATH, F_OK) &&
	    !settings_equal(&running, settings))
		state = daemon_order(ORDER_SHUTDOWN, NULL);
	if (state != DAEMON_ABSENT)
		return;

	if (!opcontrol->has_events)
		check_settings(settings);
	if (!settings->events.nr_strings)
		puts("Using default event: " DEFAULT_EVENT);
	puts("Using 2.6+ OProfile kernel interface.");
	daemon_start(settings);
	printf("Using log file %s/samples/" DAEMON_LOG "\nDaemon started.\n",
	       escape(settings->session_dir));
}

static void do_start(const struct opcontrol *opcontrol)
{
	start_daemon(opcontrol);
	if (daemon_order(ORDER_START, NULL) != DAEMON_RUNNING)
		die("Couldn't start the profiler");
	puts("Profiler running.");
}

static void do_dump(const struct opcontrol *opcontrol)
{
	enum daemon_state state = daemon_order(ORDER_DUMP, NULL);

	if (state == DAEMON_FAILED)
		die("Unable to complete dump; see %s/samples/" DAEMON_LOG,
		    escape(opcontrol->settings.session_dir));
	if (state == DAEMON_ABSENT)
		say_absent();
}

static void do_stop(const struct opcontrol *opcontrol)
{
	enum daemon_state state = daemon_order(ORDER_STOP, NULL);

	(void)opcontrol;
	if (state == DAEMON_FAILED)
		die("the daemon failed as it stopped");
	if (state == DAEMON_ABSENT)
		say_absent();
	else
		puts("Stopping profiling.");
}

static void shut_down(const struct opcontrol *opcontrol)
{
	char *lock = xasprintf("%s/lock", opcontrol->settings.session_dir);
	pid_t pid;

	daemon_order(ORDER_SHUTDOWN, &pid);
	if (pid)
		puts("Stopping profiling.\nKilling daemon.");
	else
		say_absent();
	/* A daemon that was killed has left these. */
	unlink(lock);
	unlink(DAEMON_SOCKET);
	free(lock);
}

/* The directory that --reset and --save mean. */
static const char *session_dir(const struct opcontrol *opcontrol)
{
	struct settings running;

	if (opcontrol->has_session_dir)
		return opcontrol->settings.session_dir;
	in_force(opcontrol, &running, NULL);
	return running.session_dir;
}

static void reopen(void)
{
	enum daemon_state state = daemon_order(ORDER_REOPEN, NULL);

	if (state == DAEMON_FAILED)
		die("the daemon could not begin a new file");
	if (state != DAEMON_ABSENT)
		puts("Signalling daemon... done");
}

static void do_save(const struct opcontrol *opcontrol)
{
	const char *directory = session_dir(opcontrol);
	const char *name = opcontrol->save_as;
	char *current = store_path(directory, STORE_CURRENT);
	char *saved = store_path(directory, name);

	if (!*name || *name == '.' || strchr(name, '/'))
		die("'%s' cannot be the name of a session", escape(name));
	if (!access(saved, F_OK))
		die("session %s already exists", escape(saved));
	if (store_is_empty(current))
		warnx("No samples to save");
	else if (rename(current, saved))
		die_errno("cannot save the samples as %s", escape(saved));
	else
		reopen();
	free(current);
	free(saved);
}

static void do_reset(const struct opcontrol *opcontrol)
{
	char *current = store_path(session_dir(opcontrol), STORE_CURRENT);

	store_remove(current);
	reopen();
	free(current);
}

static void do_status(const struct opcontrol *opcontrol)
{
	struct settings settings;
	pid_t pid;
	enum daemon_state state = in_force(opcontrol, &settings, &pid);

	if (state == DAEMON_RUNNING || state == DAEMON_PAUSED)
		printf("Daemon %s: pid %d\n",
		       state == DAEMON_RUNNING ? "running" : "paused", pid);
	else
		puts("Daemon not running");
	settings_print(state == DAEMON_RUNNING || access(SETTINGS_PATH, F_OK) ?
			       &settings :
			       &opcontrol->settings);
}

/* Others may be using the module, and scripts go on to load it again. */
static void do_deinit(const struct opcontrol *opcontrol)
{
	shut_down(opcontrol);
	if (oprofilefs_is_mounted() && umount(OPROFILEFS))
		warn("cannot unmount " OPROFILEFS);
	if (!module_is_loaded())
		return;
	puts("Unloading oprofile module");
	if (syscall(SYS_delete_module, "nmiprof", O_NONBLOCK))
		warnx("the module stays loaded: %s",
		      errno == EAGAIN ? "it is in use" : strerror(errno));
}

static void (*const actions[NR_ACTIONS])(const struct opcontrol *) = {
	[ACTION_INIT] = do_init,
	[ACTION_LIST_EVENTS] = list_events,
	[ACTION_START_DAEMON] = start_daemon,
	[ACTION_START] = do_start,
	[ACTION_DUMP] = do_dump,
	[ACTION_STOP] = do_stop,
	[ACTION_SHUTDOWN] = shut_down,
	[ACTION_SAVE] = do_save,
	[ACTION_RESET] = do_reset,
	[ACTION_STATUS] = do_status,
	[ACTION_DEINIT] = do_deinit,
};

static int run_as_user(const struct opcontrol *opcontrol)
{
	for (int i = 0; i < NR_ACTIONS; i++)
		if (opcontrol->has_settings ||
		    (opcontrol->wanted[i] && i != ACTION_DUMP &&
		     i != ACTION_LIST_EVENTS))
			die("only root may do more than --dump and --list-events");
	if (opcontrol->wanted[ACTION_LIST_EVENTS])
		list_events(opcontrol);
	/* A user may give no orders, but the daemon writes every second. */
	if (opcontrol->wanted[ACTION_DUMP] && access(DAEMON_SOCKET, F_OK))
		say_absent();
	else if (opcontrol->wanted[ACTION_DUMP])
		sleep(2);
	return EXIT_SUCCESS;
}

/* Each save makes a new file, which changes this. */
static uint64_t settings_stamp(void)
{
	struct stat status;

	if (stat(SETTINGS_PATH, &status))
		return 0;
	return status.st_ino + status.st_mtim.tv_sec + status.st_mtim.tv_nsec;
}

/* Parsing cuts the words up, and @opcontrol points into them. */
static void load_and_parse(struct opcontrol *opcontrol, int argc, char **argv)
{
	static char **words;

	words = xreallocarray(words, argc + 1, sizeof(*words));
	for (int i = 0; i <= argc; i++)
		words[i] = argv[i] ? xstrdup(argv[i]) : NULL;
	*opcontrol = (struct opcontrol){};
	if (!geteuid())
		settings_load(&opcontrol->settings, SETTINGS_PATH);
	optind = 0;
	opcontrol_parse(opcontrol, argc, words);
}

int cmd_opcontrol(int argc, char **argv)
{
	static struct opcontrol opcontrol;
	uint64_t stamp = settings_stamp();

	load_and_parse(&opcontrol, argc, argv);
	if (geteuid())
		return run_as_user(&opcontrol);

	/* Help needs no lock, so another opcontrol may have saved meanwhile. */
	take_turn();
	if (settings_stamp() != stamp)
		load_and_parse(&opcontrol, argc, argv);
	if (opcontrol.has_settings)
		save_settings(&opcontrol);
	if (opcontrol.verbose)
		settings_print(&opcontrol.settings);
	for (int i = 0; i < NR_ACTIONS; i++)
		if (opcontrol.wanted[i])
			actions[i](&opcontrol);
	return EXIT_SUCCESS;
}
