// SPDX-License-Identifier: GPL-2.0
/* Decodes records that are written out here, and checks the contexts they give. */
#include <endian.h>
#include <inttypes.h>

#include "lib/base/util.h"
#include "lib/stream/stream.h"
#include "uapi/stream.h"

#define ESCAPE UINT64_MAX
#define STEP ((uint64_t)NP_STREAM_TIME_STEP_NS)
#define EVENT "event 0 timer 1000 ns 0\ntext 1000 2000\n"

#define CHECK(condition)                                          \
	do {                                                      \
		if (!(condition))                                 \
			die("line %d: %s", __LINE__, #condition); \
	} while (0)

#define WORDS(...) ((uint64_t[]){ __VA_ARGS__ })
#define PUT(...) put(WORDS(__VA_ARGS__), sizeof(WORDS(__VA_ARGS__)))
#define PUT_SIZED(code, text, ...) \
	put_sized(code, WORDS(__VA_ARGS__), sizeof(WORDS(__VA_ARGS__)), text)

static struct profile profile;
static struct stream *stream;

static void put(const void *bytes, size_t size)
{
	size_t room;

	memcpy(stream_space(stream, &room), bytes, size);
	if (!stream_decode(stream, size))
		die("%s", stream_error(stream));
}

/* In @text, a bar stands for a NUL. */
static void put_sized(enum np_code code, const void *fixed, size_t size,
		      const char *text)
{
	char payload[512] = "";

	memcpy(payload, fixed, size);
	for (; *text; text++)
		payload[size++] = (char)(*text == '|' ? '\0' : *text);
	PUT(ESCAPE, code, size);
	put(payload, size + -size % sizeof(uint64_t));
}

static void start(const char *lines)
{
	const struct np_stream_header header = { NP_STREAM_MAGIC,
						 NP_STREAM_VERSION, 8,
						 .big_endian = BYTE_ORDER ==
							       BIG_ENDIAN };

	if (stream)
		stream_free(stream);
	profile_free(&profile);
	stream = stream_new(&profile, NULL);
	put(&header, sizeof(header));
	put_sized(NP_CODE_START, "", 0, lines);
	PUT_SIZED(NP_CODE_SYMBOL, "finish_task_switch.isra.0||", 0x1000, 16, 0);
	PUT_SIZED(NP_CODE_SYMBOL, "schedule||", 0x1010, 16, 0);
	PUT_SIZED(NP_CODE_SYMBOL, "pipe_read||", 0x1020, 16, 0);
	PUT(ESCAPE, NP_CODE_CPU, 0);
}

static const struct context *last_context(void)
{
	CHECK(profile.nr_samples == 1);
	return &profile.contexts[profile.samples->context];
}

static const struct context *kernel_sample(void)
{
	profile_forget_samples(&profile);
	PUT(ESCAPE, NP_CODE_TRACE_BEGIN, ESCAPE, NP_CODE_KERNEL, 0x1008, 0,
	    0x1018, 0, 0x1028, 0, ESCAPE, NP_CODE_TRACE_END);
	return last_context();
}

static bool sample_is_at(uint64_t time_ns, uint64_t span_ns)
{
	const struct context *context = kernel_sample();

	return context->time_ns == time_ns && context->span_ns == span_ns;
}

static void check_times(void)
{
	uint64_t counts[NP_NR_COUNTS + 3] = {
		[NP_COUNT_ELAPSED_NS] = 2 * STEP + 9, [NP_NR_COUNTS] = 5
	};

	start(EVENT);
	PUT_SIZED(NP_CODE_TIME, "", STEP + 7);
	PUT(ESCAPE, NP_CODE_CPU, 1);
	PUT_SIZED(NP_CODE_TIME, "", 3 * STEP);
	CHECK(sample_is_at(3 * STEP, STEP));
	PUT(ESCAPE, NP_CODE_CPU, 0);
	CHECK(sample_is_at(STEP, STEP));

	start(EVENT "timestamps 1\n");
	PUT_SIZED(NP_CODE_TIME, "", STEP + 7);
	CHECK(sample_is_at(STEP + 7, 0));

	start(EVENT);
	CHECK(sample_is_at(0, STEP));
	put_sized(NP_CODE_COUNTS, counts, sizeof(counts), "");
	CHECK(sample_is_at(2 * STEP, STEP) && !profile_lost(&profile));
}

static void check_waits(void)
{
	struct np_stream_wall wall = { 5000, 7, NP_STATE_BLOCKED };
	char name[LOCATION_NAME_SIZE];

	start(EVENT "wall 1\n");
	CHECK(!strcmp(profile.events[0].name, "wall-clock"));
	PUT(ESCAPE, NP_CODE_CPU, ESCAPE - 1);
	PUT_SIZED(NP_CODE_TIME, "", 123);
	put_sized(NP_CODE_WALL, &wall, sizeof(wall), "");
	CHECK(sample_is_at(123, 5000) && profile.samples->count == 7);
	CHECK(last_context()->state == STATE_BLOCKED &&
	      last_context()->cpu == PROFILE_NONE);
	CHECK(!strcmp(location_name(&profile, profile.frames[0], name),
		      "pipe_read"));

	wall = (struct np_stream_wall){ 0, 1, NP_STATE_RUNNING };
	put_sized(NP_CODE_WALL, &wall, sizeof(wall), "");
	CHECK(sample_is_at(0, STEP) && profile.samples->depth == 3);
}

static void check_tasks(void)
{
	const struct np_stream_file file = { .cookie = 1 };
	const struct np_stream_thread thread = { .comm = "fifteen-letters",
						 .cgroup = 9 };

	start(EVENT "stack_bytes 4096\n");
	put_sized(NP_CODE_FILE, &file, sizeof(file), "/program|");
	PUT_SIZED(NP_CODE_CGROUP, "/lxc.payload.web/init.scope|", 9);
	PUT(ESCAPE, NP_CODE_TASK, 5, 1);
	put_sized(NP_CODE_COMM, &thread, sizeof(thread), "");
	CHECK(kernel_sample()->stack_end == STACK_NO_USER_FRAMES);
	CHECK(!strcmp(last_context()->comm, thread.comm));
	CHECK(!strcmp(last_context()->cgroup, "/lxc.payload.web/init.scope"));
	CHECK(!strcmp(last_context()->container, "web"));

	PUT(ESCAPE, NP_CODE_TASK, 2, 0);
	put_sized(NP_CODE_COMM, "", 0, "kthreadd|");
	CHECK(kernel_sample()->stack_end == STACK_WHOLE &&
	      !*last_context()->cgroup);
}

static void check_rewritten_file(void)
{
	struct np_stream_file file = { .cookie = 1, .build_id_size = 4 };

	start(EVENT);
	put_sized(NP_CODE_FILE, &file, sizeof(file), "/program|");
	file.cookie++;
	file.flags = NP_FILE_CHANGED;
	put_sized(NP_CODE_FILE, &file, sizeof(file), "/program|");
	PUT(ESCAPE, NP_CODE_USER, ESCAPE, NP_CODE_COOKIE, 1, 16, 0, ESCAPE,
	    NP_CODE_COOKIE, 2, 16, 0);
	CHECK(profile.nr_mappings == 2 && !*profile.mappings[1].build_id);
	CHECK(profile.mappings[1].mtime == MAPPING_UNNAMED);
}

int main(void)
{
	check_times();
	check_waits();
	check_tasks();
	check_rewritten_file();
	return 0;
}
