// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "lib/stream/payloads.h"
#include "lib/stream/samples.h"

static uint64_t number_at(const struct stream *stream, const char *at)
{
	uint64_t number;

	memcpy(&number, at, sizeof(number));
	return to_host64(stream, number);
}

static void take_start(struct stream *stream, const char *payload, size_t size)
{
	stream_run_start(&stream->run, payload, size);
	if (stream->run.error)
		stream_reject(stream, "%s", stream->run.error);
	stream->map.stext = stream->run.stext;
	stream->map.etext = stream->run.etext;
	stream->started = true;
	stream->stopped = false;
	stream->task.state = STATE_UNKNOWN;
	stream->task.stack_end = STACK_UNKNOWN;
	stream->wall_span_ns = 0;
	stream->weight = 1;
	stream->context = PROFILE_NONE;
}

static void take_counts(struct stream *stream, const char *payload, size_t size)
{
	size_t known = size / sizeof(uint64_t);

	/* The first streams had this many; those that we do not know are skipped. */
	if (known <= NP_COUNT_LOST_OVERRUN) {
		stream_reject(stream, "the counts are cut short");
		return;
	}
	for (size_t i = 0; i < known && i < NP_NR_COUNTS; i++)
		stream_run_count(&stream->run, i,
				 number_at(stream,
					   payload + i * sizeof(uint64_t)));
	if (!stream->run.nr_clocks)
		stream->context = PROFILE_NONE;
}

static void take_stop(struct stream *stream, const char *payload, size_t size)
{
	take_counts(stream, payload, size);
	stream->stopped = true;
}

/* The string at *@at of the payload, which is moved past it; or NULL. */
static const char *next_string(const char *payload, size_t size, size_t *at)
{
	const char *end = *at < size ? memchr(payload + *at, 0, size - *at) :
				       NULL;
	const char *string = end ? payload + *at : NULL;

	*at = end ? (size_t)(end + 1 - payload) : size;
	return string;
}

static void take_file(struct stream *stream, const char *payload, size_t size)
{
	struct np_stream_file file = {};
	size_t at = sizeof(file);
	const char *path = next_string(payload, size, &at);

	if (path)
		memcpy(&file, payload, sizeof(file));
	file.cookie = to_host64(stream, file.cookie);
	file.size = to_host64(stream, file.size);
	file.mtime_ns = to_host64(stream, file.mtime_ns);
	file.flags = to_host32(stream, file.flags);
	file.build_id_size = to_host32(stream, file.build_id_size);
	if (!path || !file.cookie || file.build_id_size > NP_BUILD_ID_SIZE)
		stream_reject(stream, "a file's record is malformed");
	else
		address_map_add_file(&stream->map, &file, path);
}

static void take_symbol(struct stream *stream, const char *payload, size_t size)
{
	struct np_stream_symbol symbol = {};
	size_t at = sizeof(symbol);
	const char *name = next_string(payload, size, &at);
	const char *module = next_string(payload, size, &at);

	if (module)
		memcpy(&symbol, payload, sizeof(symbol));
	symbol.start = to_host64(stream, symbol.start);
	symbol.size = to_host64(stream, symbol.size);
	symbol.module_base = to_host64(stream, symbol.module_base);
	if (!name || !module || !symbol.size ||
	    symbol.size - 1 > UINT64_MAX - symbol.start)
		stream_reject(stream, "a symbol's record is malformed");
	else
		address_map_add_symbol(&stream->map, &symbol, name, module);
}

static void take_comm(struct stream *stream, const char *payload, size_t size)
{
	size_t length = size < COMM_SIZE ? size : COMM_SIZE - 1;
	struct np_stream_thread thread = {};
	const struct cgroup *cgroup = NULL;

	memcpy(stream->comm, payload, length);
	stream->comm[length] = '\0';
	memcpy(&thread, payload, size < sizeof(thread) ? size : sizeof(thread));
	if (size >= offsetof(struct np_stream_thread, uid))
		cgroup = cgroups_find(&stream->cgroups,
				      to_host64(stream, thread.cgroup));
	stream->map.process = (struct process_identity){
		.pid = stream->task.pid,
		.own_pid = to_host32(stream, thread.own_tgid),
		.uid = to_host32(stream, thread.uid),
	};
	stream->is_user_thread = to_host64(stream, thread.flags) &
				 NP_THREAD_USER;
	stream->task.cgroup = cgroup ? cgroup->path : "";
	stream->task.container = cgroup ? cgroup->container : "";
	stream->context = PROFILE_NONE;
}

static void take_cgroup(struct stream *stream, const char *payload, size_t size)
{
	size_t at = sizeof(uint64_t);
	const char *path = next_string(payload, size, &at);

	if (path)
		cgroups_add(&stream->cgroups, number_at(stream, payload), path);
	else
		stream_reject(stream, "a cgroup's record is malformed");
}

static void take_time(struct stream *stream, const char *payload, size_t size)
{
	if (size < sizeof(uint64_t) ||
	    !stream_run_set_clock(&stream->run, stream->task.cpu,
				  number_at(stream, payload)))
		stream_reject(stream, "a time's record is malformed");
	stream->context = PROFILE_NONE;
}

static void take_wall(struct stream *stream, const char *payload, size_t size)
{
	static const enum thread_state states[] = {
		[NP_STATE_RUNNING] = STATE_RUNNING,
		[NP_STATE_RUNNABLE] = STATE_RUNNABLE,
		[NP_STATE_BLOCKED] = STATE_BLOCKED,
	};
	struct np_stream_wall wall = {};
	enum thread_state state = STATE_UNKNOWN;

	if (size >= sizeof(wall))
		memcpy(&wall, payload, sizeof(wall));
	if (!wall.periods) {
		stream_reject(stream, "a wait's record is malformed");
		return;
	}
	wall.span_ns = to_host64(stream, wall.span_ns);
	wall.state = to_host32(stream, wall.state);
	if (wall.state < ARRAY_SIZE(states))
		state = states[wall.state];
	if (state != stream->task.state || wall.span_ns != stream->wall_span_ns)
		stream->context = PROFILE_NONE;
	stream->task.state = state;
	stream->wall_span_ns = wall.span_ns;
	stream->weight = to_host32(stream, wall.periods);
}

/* False unless it is in a known file, and after the range before it. */
static bool take_range(struct stream *stream, const char *at,
		       struct code_map *code)
{
	struct code_range *range = &code->ranges[code->nr_ranges];
	struct np_stream_range raw;

	memcpy(&raw, at, sizeof(raw));
	*range = (struct code_range){
		.start = to_host64(stream, raw.start),
		.size = to_host64(stream, raw.size),
		.offset = to_host64(stream, raw.offset),
		.cookie = to_host64(stream, raw.cookie),
		.mapping = PROFILE_NONE,
	};
	if (code->nr_ranges++ &&
	    range->start < range[-1].start + range[-1].size)
		return false;
	return range->size <= UINT64_MAX - range->start &&
	       (!range->cookie ||
		address_map_path(&stream->map, range->cookie));
}

static void take_maps(struct stream *stream, const char *payload, size_t size)
{
	struct np_stream_maps maps;
	size_t nr = (size - sizeof(maps)) / sizeof(maps.ranges[0]);
	bool good = size >= sizeof(maps) && nr <= NP_STREAM_MAX_RANGES;

	if (good) {
		struct code_map *code = code_map_new(&stream->map, nr);

		memcpy(&maps, payload, sizeof(maps));
		payload += sizeof(maps);
		for (size_t i = 0; i < nr && good; i++)
			good = take_range(stream,
					  payload + i * sizeof(maps.ranges[0]),
					  code);
		good = good &&
		       code_maps_add(&stream->code_maps,
				     to_host32(stream, maps.writer),
				     to_host32(stream, maps.serial), code);
		code_map_put(code);
	}
	if (!good)
		stream_reject(stream, "a process's mappings are malformed");
}

static void take_stack(struct stream *stream, const char *payload, size_t size)
{
	struct np_stream_stack stack = {};
	uint64_t regs[NP_STREAM_MAX_REGS];
	struct stack_copy copy = { .regs = regs };
	size_t fixed;

	if (size >= sizeof(stack))
		memcpy(&stack, payload, sizeof(stack));
	copy.nr_regs = to_host16(stream, stack.nr_regs);
	fixed = sizeof(stack) + copy.nr_regs * sizeof(regs[0]);
	if (size < fixed || copy.nr_regs > ARRAY_SIZE(regs) || !stream->depth) {
		stream_reject(stream, "a copy of a stack is malformed");
		return;
	}
	memcpy(regs, payload + sizeof(stack), fixed - sizeof(stack));
	for (unsigned int i = 0; stream->swapped && i < copy.nr_regs; i++)
		regs[i] = bswap_64(regs[i]);
	copy.abi = to_host16(stream, stack.abi);
	copy.flags = to_host32(stream, stack.flags);
	copy.address = to_host64(stream, stack.address);
	copy.bytes = (const uint8_t *)payload + fixed;
	copy.size = size - fixed;
	copy.code = code_maps_find(&stream->code_maps,
				   to_host32(stream, stack.maps_writer),
				   to_host32(stream, stack.maps_serial));
	add_trace_with_copy(stream, &copy);
}

static void take_vdso(struct stream *stream, const char *payload, size_t size)
{
	if (stream->options.vdso)
		stream->options.vdso(stream->options.unwinder, payload, size);
}

static const struct payload_kind {
	void (*take)(struct stream *stream, const char *payload, size_t size);
	bool large;
} kinds[] = {
	[NP_CODE_START] = { .take = take_start },
	[NP_CODE_COUNTS] = { .take = take_counts },
	[NP_CODE_STOP] = { .take = take_stop },
	[NP_CODE_COMM] = { .take = take_comm },
	[NP_CODE_FILE] = { .take = take_file },
	[NP_CODE_SYMBOL] = { .take = take_symbol },
	[NP_CODE_CGROUP] = { .take = take_cgroup },
	[NP_CODE_TIME] = { .take = take_time },
	[NP_CODE_MAPS] = { .take = take_maps, .large = true },
	[NP_CODE_STACK] = { .take = take_stack, .large = true },
	[NP_CODE_WALL] = { .take = take_wall },
	[NP_CODE_VDSO] = { .take = take_vdso, .large = true },
};

size_t take_sized(struct stream *stream, uint64_t code, const char *data,
		  size_t size)
{
	const struct payload_kind *kind =
		&kinds[code < ARRAY_SIZE(kinds) ? code : 0];
	size_t unit = stream->word_size, total;
	uint64_t length = word(stream, data, 2);

	if (length >
	    (kind->large ? NP_STREAM_MAX_STACK_PAYLOAD : NP_STREAM_MAX_PAYLOAD))
		return stream_reject(
			stream, "a record claims %" PRIu64 " bytes", length);
	total = 3 * unit + ((length + unit - 1) & -unit);
	if (size < total)
		return INCOMPLETE;
	if (kind->take)
		kind->take(stream, data + 3 * unit, length);
	return stream->error ? INCOMPLETE : total;
}
