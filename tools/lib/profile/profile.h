/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile in memory: what the recorder fills and every report reads.
 *
 *	sample -> context (who ran, and where)
 *	       -> frames: locations -> mapping (which image)
 *				    -> function (which name)
 *
 * Things refer to each other by their position in the profile's arrays.  The
 * functions that add a thing return the position of an equal one if there is
 * one, and copy the strings they are given.  Arrays move as they grow; strings
 * do not, and are never NULL.  Two paths, or two comms, or two function names,
 * are equal only if their pointers are.
 */
#ifndef NMIPROF_LIB_PROFILE_PROFILE_H
#define NMIPROF_LIB_PROFILE_PROFILE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "lib/base/index.h"
#include "lib/base/strtab.h"
#include "uapi/stream.h"

#define PROFILE_NONE UINT32_MAX
#define PROFILE_MAX_EVENTS 64
#define EVENT_NAME_LIMIT 200
#define PROFILE_MAX_DEPTH 1024
#define PROFILE_MAX_INFO 256

/* What a thread was doing.  Only the event "wall-clock" knows. */
enum thread_state {
	STATE_UNKNOWN,
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_BLOCKED,
	NR_THREAD_STATES
};

/* Whether a stack reaches its outermost frame, or why it does not. */
enum stack_end {
	STACK_UNKNOWN, /* there is none, or it is a walk of frame pointers */
	STACK_WHOLE,
	STACK_NO_RULE, /* its last frame has no unwind rule or frame pointer */
	STACK_NO_TABLES, /* that frame's file could not be read, or not in time */
	STACK_BAD_RULE, /* the rule is malformed, or leads out of all code */
	STACK_TOO_LARGE, /* it goes on past the bytes that are copied */
	STACK_TOO_DEEP, /* it has more frames than are kept */
	STACK_NO_ROOM, /* a buffer had no room for its bytes */
	STACK_NOT_IN_MEMORY, /* it goes on in a page that was not there */
	STACK_NO_MAPPINGS, /* the process's mappings could not be read */
	STACK_NO_USER_FRAMES, /* the task was being born, in exec, or exiting */
	STACK_SKIDDED, /* only from join_precise_stacks() */
	STACK_SHORT_WALK, /* only from mark_short_walks(), and never stored */
	NR_STACK_ENDS
};

/* As labels and options spell them; "" for the unknown ones. */
extern const char *const state_names[NR_THREAD_STATES];
extern const char *const stack_end_names[NR_STACK_ENDS];

static inline bool stack_is_cut(enum stack_end end)
{
	return end > STACK_WHOLE;
}

/* What views show in place of the frames that a cut stack lacks. */
#define CUT_NAME "[cut]"

#define EVENT_WALL_CLOCK "wall-clock"
#define EVENT_TAKEN NP_EVENT_TAKEN
#define EVENT_MISPREDICTED NP_EVENT_MISPREDICTED

struct event {
	const char *name; /* what was really sampled: "cpu-clock" for a timer */
	uint64_t period; /* mean events between samples; 0 if unknown */
	uint32_t hz; /* the rate asked for; 0 if a period was */
	bool clock; /* the period is in nanoseconds */
	uint64_t samples; /* kept by profile_add_sample() */
	uint64_t passed_over; /* further samples, which a filter left out */
	/* Kept by profile_count_context(), which leaves out the stackless. */
	uint64_t stack_ends[NR_STACK_ENDS];
	uint64_t states[NR_THREAD_STATES];
};

static inline bool event_is_wall(const struct event *event)
{
	return !strncmp(event->name, EVENT_WALL_CLOCK,
			strlen(EVENT_WALL_CLOCK));
}

/*
 * A "sample" of these is one branch of another event's branch stack.  Its two frames
 * are the source and the target.  A mispredicted branch is in both events.
 */
static inline bool event_is_branches(const struct event *event)
{
	return !strcmp(event->name, EVENT_TAKEN) ||
	       !strcmp(event->name, EVENT_MISPREDICTED);
}

/* Each occurrence was a sample, as it is by default of a software event. */
static inline bool event_is_exhaustive(const struct event *event)
{
	return event->period == 1 && !event->clock;
}

/* The samples whose stacks were recorded as whole or as cut. */
static inline uint64_t event_marked_stacks(const struct event *event)
{
	uint64_t sum = 0;

	for (int end = STACK_WHOLE; end < STACK_SHORT_WALK; end++)
		sum += event->stack_ends[end];
	return sum;
}

/* Says what a location's offset counts from.  Recordings hold these numbers. */
enum mapping_kind {
	MAPPING_FILE, /* the start of the ELF file */
	MAPPING_KERNEL, /* _stext */
	MAPPING_MODULE, /* the module's address in /proc/modules */
	MAPPING_VDSO, /* the start of the vDSO */
	MAPPING_ANON, /* 0: JIT code, or a user address in no known file */
	MAPPING_KERNEL_ANON, /* 0: BPF programs, trampolines */
	NR_MAPPING_KINDS
};

/*
 * An image, wherever and however often it was mapped.  @path is absolute for a
 * file, and otherwise "[kernel]", "[MODULE]", "[vdso]", "[anon]", "[bpf]"...
 */
struct mapping {
	enum mapping_kind kind;
	const char *path;
	const char *build_id; /* lower-case hex, or "" */
	uint64_t mtime; /* of a file with no build ID, in ns; else 0 */
	uint32_t pid; /* owner of a MAPPING_ANON; else 0 */
	/* Where offset 0 of a kernel or module was, or 0.  Not compared. */
	uint64_t base;
	/* Why some of its code may have no name, or "".  Not compared. */
	const char *problem;
};

struct function {
	const char *name; /* demangled */
	const char *system_name; /* as in the symbol table */
	uint64_t start; /* offset of its first instruction */
	uint32_t mapping;
};

struct location {
	uint64_t offset;
	uint32_t mapping;
	uint32_t function; /* PROFILE_NONE if it has no name */
};

#define TIME_UNKNOWN UINT64_MAX
#define TIME_QUANTUM_NS 250000000 /* how well it is known, unless exactly */

/* An unknown number is PROFILE_NONE, and an unknown string "". */
struct context {
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
	const char *comm;
	const char *exe; /* path of the task's program; "" for kernel threads */
	const char *cgroup; /* its path, from the root */
	const char *container;
	enum thread_state state;
	enum stack_end stack_end;
	/* The samples lie evenly over @span_ns, from this long after the start. */
	uint64_t time_ns;
	uint64_t span_ns;
};

#define CONTEXT_UNKNOWN                         \
	((struct context){ .pid = PROFILE_NONE, \
			   .tid = PROFILE_NONE, \
			   .cpu = PROFILE_NONE, \
			   .comm = "",          \
			   .exe = "",           \
			   .cgroup = "",        \
			   .container = "",     \
			   .time_ns = TIME_UNKNOWN })

struct sample {
	uint64_t count;
	uint32_t context;
	uint32_t stack; /* see profile_frames(); samples may share one */
	uint16_t depth; /* at least 1 */
	uint16_t event;
};

/* The samples whose stacks were cut for one cause in one image. */
struct cut {
	uint64_t samples;
	uint32_t event;
	uint32_t mapping;
	enum stack_end cause;
};

/* How a process was started, if the recorder was asked to keep that. */
struct command_line {
	uint32_t pid;
	const char *exe; /* as in its contexts */
	const char *line; /* the arguments, with spaces between */
};

static inline uint32_t command_hash(uint32_t pid, const char *exe)
{
	return hash_finish(hash_word(pid, (uintptr_t)exe));
}

/* Sums over the recording.  Those up to TALLY_LOST_OTHER are lost samples. */
enum tally {
	TALLY_LOST_CPU_BUFFER,
	TALLY_LOST_EVENT_BUFFER,
	TALLY_LOST_NO_MM,
	TALLY_LOST_NO_MAPPING,
	TALLY_LOST_THROTTLED,
	TALLY_LOST_OVERRUN,
	TALLY_LOST_NESTED,
	TALLY_LOST_OTHER,
	TALLY_CUT_STACKS, /* samples stored with part of their stack */
	TALLY_LATE, /* samples whose timer fired late */
	TALLY_DURATION_NS, /* time on the wall */
	TALLY_BUSY_NS, /* CPU time of what was watched; 0 if unknown */
	TALLY_IDLE_NS, /* idle time of all CPUs, in a whole-machine profile */
	NR_TALLIES
};

/* Keys for profile_set_info().  Others may be added freely. */
#define INFO_SOURCE "source" /* pmu, perf, nmi, timer */
#define INFO_REASON "reason" /* why that source */
#define INFO_TARGET "target" /* the command line, "pid 1,2" or "all CPUs" */
#define INFO_KERNEL "kernel" /* uname -r */
#define INFO_MACHINE "machine" /* uname -m */
#define INFO_HOST "host"
#define INFO_CPU "cpu" /* model name */
#define INFO_CPU_MHZ "cpu_mhz"
#define INFO_LOSSES "losses" /* set if another tool may have lost samples */
#define INFO_CPUS "cpus" /* how many were online */
#define INFO_PRECISE "precise" /* set if join_precise_stacks() has work */
#define INFO_LEFT_OUT "left_out" /* a sentence on the threads not recorded */

/* The value of a key on which summed recordings differ. */
#define INFO_VARIOUS "(various)"

struct info {
	const char *key;
	const char *value;
};

/* A zeroed profile is empty.  Read the arrays freely; add by the functions. */
struct profile {
	struct event events[PROFILE_MAX_EVENTS];
	struct mapping *mappings;
	struct function *functions;
	struct location *locations;
	struct context *contexts;
	struct sample *samples;
	uint32_t *frames;
	struct info *info;
	struct cut *cuts;
	struct command_line *commands;
	uint32_t nr_events, nr_mappings, nr_functions, nr_locations;
	uint32_t nr_contexts, nr_samples, nr_frames, nr_info, nr_cuts;
	uint32_t nr_commands;

	uint64_t start_ns; /* since the epoch; 0 if unknown */
	uint64_t tally[NR_TALLIES];
	/* If times were read: the longest span, waits aside. */
	uint64_t resolution_ns;
	/* Samples in a stretch that may as well have been just outside it. */
	uint64_t shared_out;
	uint32_t nr_inlined; /* the last locations are from inlines_expand() */
	bool walks_judged; /* by mark_short_walks() */
	bool unfinished; /* the recorder is running, or did not end cleanly */
	/* While this is above 0, a flush forgets no location. */
	unsigned int holds;

	/* private: */
	struct strtab strings, names, command_lines;
	struct index mapping_index, function_index, location_index;
	struct index context_index, sample_index, stack_index, cut_index;
	struct index command_index;
	bool has_stacks;
	uint32_t generation; /* counts calls of profile_forget_locations() */
	/* Locations whose function was set since the samples were forgotten. */
	uint32_t *renamed;
	uint32_t nr_renamed;
};

/* Leaves the profile empty. */
void profile_free(struct profile *profile);

/* A later value replaces an earlier one.  Keys past the limit are dropped. */
void profile_set_info(struct profile *profile, const char *key,
		      const char *value);

/* NULL if the key was never set. */
const char *profile_info(const struct profile *profile, const char *key);

/* Always adds one.  PROFILE_NONE if there are too many. */
uint32_t profile_add_event(struct profile *profile, const struct event *event);

/* The first of that name, or PROFILE_NONE. */
uint32_t profile_find_event(const struct profile *profile, const char *name);

/* NULL strings are taken as "". */
uint32_t profile_add_mapping(struct profile *profile,
			     const struct mapping *mapping);
uint32_t profile_add_context(struct profile *profile,
			     const struct context *context);

/* The context @id at another time.  It is the quicker, as it reads no string. */
uint32_t profile_add_context_at(struct profile *profile, uint32_t id,
				uint64_t time_ns, uint64_t span_ns);

/* For the profile's own contexts: these take no notice of time_ns. */
uint64_t context_hash(const struct context *context);
bool contexts_alike(const struct context *a, const struct context *b);

uint32_t profile_add_function(struct profile *profile,
			      const struct function *function);

/* PROFILE_NONE if it has not been added. */
uint32_t profile_find_function(const struct profile *profile, uint32_t mapping,
			       uint64_t start, const char *system_name);

/* A new location has no name; set its ->function, or see lib/symbols/symbolizer.h. */
uint32_t profile_add_location(struct profile *profile, uint32_t mapping,
			      uint64_t offset);

/* One address may have had two names, as when JIT code was replaced. */
uint32_t profile_add_named_location(struct profile *profile,
				    const struct location *new);

/* A hint that it will be added soon. */
void profile_expect_location(const struct profile *profile, uint32_t mapping,
			     uint64_t offset);

/*
 * @frames are locations, the sampled one first and then its callers.  A caller
 * is its return address less one, so that it lies within the call instruction.
 * @depth is 1 to PROFILE_MAX_DEPTH.
 */
void profile_add_sample(struct profile *profile, uint32_t event,
			uint32_t context, const uint32_t *frames,
			unsigned int depth, uint64_t count);

/* For a profile that gets no more samples.  @frames must not be its own. */
void profile_replace_stack(struct profile *profile, struct sample *sample,
			   const uint32_t *frames, unsigned int depth);

/*
 * Notes the state of some samples and how their stack ends, which a heading
 * tells even if the samples are added without them.  @last is the outermost of
 * their @depth frames.
 */
void profile_count_context(struct profile *profile, uint32_t event,
			   const struct context *context, uint32_t last,
			   unsigned int depth, uint64_t count);

/* A second, different line for one PID and program makes it INFO_VARIOUS. */
void profile_add_command(struct profile *profile,
			 const struct command_line *command);

/* The line of one of the profile's own contexts, or "". */
const char *profile_command(const struct profile *profile,
			    const struct context *context);

/* Saves memory.  What is added later is not summed with what is there. */
void profile_seal(struct profile *profile);

/* Drops all samples and contexts.  The events' totals stay. */
void profile_clear_samples(struct profile *profile);

/* The same, and the commands and renamings that a writer has stored. */
void profile_forget_samples(struct profile *profile);

/* The same, and all locations and functions too.  Mappings stay. */
void profile_forget_locations(struct profile *profile);

/* Branches are not among them. */
uint64_t profile_samples(const struct profile *profile);
uint64_t profile_lost(const struct profile *profile);

static inline const uint32_t *profile_frames(const struct profile *profile,
					     const struct sample *sample)
{
	return &profile->frames[sample->stack];
}

static inline bool profile_has_stacks(const struct profile *profile)
{
	return profile->has_stacks;
}

static inline const struct mapping *
location_mapping(const struct profile *profile, uint32_t location)
{
	return &profile->mappings[profile->locations[location].mapping];
}

static inline bool mapping_is_kernel(const struct mapping *mapping)
{
	return mapping->kind == MAPPING_KERNEL ||
	       mapping->kind == MAPPING_MODULE ||
	       mapping->kind == MAPPING_KERNEL_ANON;
}

/* Whether a frame is among the locations that @focus flags, or that is NULL. */
static inline bool sample_in_focus(const struct profile *profile,
				   const struct sample *sample,
				   const bool *focus)
{
	const uint32_t *frames = profile_frames(profile, sample);

	for (unsigned int i = 0; focus && i < sample->depth; i++)
		if (focus[frames[i]])
			return true;
	return !focus;
}

/* The last part of the path, as reports show it. */
const char *mapping_name(const struct mapping *mapping);

/* "[NAME]", which stands for a frame there that has no name.  To be freed. */
char *mapping_frame_name(const struct mapping *mapping);

#define LOCATION_NAME_SIZE 20

/* The function's name, or else the offset as "0x1a2b", written to @buffer. */
const char *location_name(const struct profile *profile, uint32_t location,
			  char buffer[LOCATION_NAME_SIZE]);

/* Is @symbol the name, the system name or the name up to its parameters? */
bool function_is(const struct function *function, const char *symbol);

#endif
