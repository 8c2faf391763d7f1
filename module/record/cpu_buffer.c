// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "record/cpu_buffer.h"
#include "record/user_stack.h"

#define MAX_ENTRIES (1UL << 22)
#define GFP_RING (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static_assert(sizeof(struct np_task) + sizeof(u64) +
		      sizeof(struct np_stream_wall) +
		      sizeof(struct np_pending) <=
	      NP_RECORD_EXTRAS_SIZE);

static enum cpuhp_state hotplug_state;

/* Hard interrupt context. */
static void run_kick(struct irq_work *kick)
{
	queue_work(system_highpri_wq,
		   container_of(kick, struct np_cpu_buffer, kick)->drain_work);
}

static int add_ring(struct np_buffers *buffers, unsigned int writer, int node)
{
	struct np_cpu_buffer *buffer = np_buffer_of(buffers, writer);
	struct np_resolver *resolver =
		kvzalloc_node(sizeof(*resolver), GFP_RING, node);
	char *data = np_pages_alloc(&buffer->pages,
				    buffers->ring_size + buffers->slack, node);

	if (!resolver || !data ||
	    np_resolver_open(resolver, writer, &buffers->resolver)) {
		kvfree(resolver);
		np_pages_free(&buffer->pages);
		return -ENOMEM;
	}
	buffer->ring.data = data;
	buffer->ring.size = buffers->ring_size;
	buffer->kick = IRQ_WORK_INIT_HARD(run_kick);
	buffer->drain_work = buffers->drain_work;
	/* Pairs with np_buffer_has_ring(). */
	smp_store_release(&buffer->resolver, resolver);
	return 0;
}

/* Runs before @cpu does.  The ring stays if the CPU goes offline again. */
static int prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct np_buffers *buffers =
		container_of(node, typeof(*buffers), hotplug);

	if (!cpumask_test_cpu(cpu, buffers->cpus) ||
	    np_buffer_has_ring(np_buffer_of(buffers, cpu)))
		return 0;
	return add_ring(buffers, cpu, cpu_to_node(cpu));
}

static void free_rings(struct np_buffers *buffers)
{
	for (unsigned int i = 0; i < np_nr_writers(); i++) {
		struct np_cpu_buffer *buffer = np_buffer_of(buffers, i);

		if (!np_buffer_has_ring(buffer))
			continue;
		irq_work_sync(&buffer->kick);
		np_resolver_close(buffer->resolver);
		kvfree(buffer->resolver);
		np_pages_free(&buffer->pages);
		buffer->resolver = NULL;
		buffer->ring = (struct np_ring){};
	}
	/* Last, since the CPUs' resolvers queue its work. */
	np_late_resolver_close(&buffers->resolver);
}

static int choose_sizes(struct np_buffers *buffers,
			const struct np_buffers_request *request,
			struct np_error *why)
{
	unsigned long size = request->entries;

	if (size > MAX_ENTRIES)
		return np_fail(why, -EINVAL,
			       "cpu_buffer_size must be %lu at most, not %lu",
			       MAX_ENTRIES, size);
	size *= NP_RING_ENTRY_SIZE;
	buffers->slack = NP_RECORD_MAX_SIZE(NP_STREAM_MAX_DEPTH);
	if (request->stack_bytes)
		buffers->slack += NP_USER_STACK_OVERHEAD + request->stack_bytes;
	/* So a ring that is no more than half full has room for any record. */
	size = max_t(unsigned long, size, 2 * buffers->slack);
	buffers->ring_size = roundup_pow_of_two(size);
	if (buffers->ring_size / PAGE_SIZE >
	    totalram_pages() / 4 / num_online_cpus())
		return np_fail(
			why, -ENOMEM,
			"a cpu_buffer_size of %lu would take over a quarter of memory",
			request->entries);
	return 0;
}

int np_buffers_open(struct np_buffers *buffers,
		    const struct np_buffers_request *request,
		    struct np_cookies *cookies, struct np_error *why)
{
	int err = choose_sizes(buffers, request, why);

	if (err)
		return err;
	err = np_late_resolver_open(&buffers->resolver, cookies,
				    request->stack_bytes);
	if (!err && request->with_sleepers)
		err = add_ring(buffers, nr_cpu_ids, NUMA_NO_NODE);
	if (!err)
		err = cpuhp_state_add_instance(hotplug_state,
					       &buffers->hotplug);
	if (!err)
		return 0;
	free_rings(buffers);
	return np_fail(why, err, "no memory for a cpu_buffer_size of %lu",
		       request->entries);
}

void np_buffers_close(struct np_buffers *buffers)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &buffers->hotplug);
	free_rings(buffers);
}

int np_buffers_init(struct np_buffers *buffers)
{
	buffers->cpu =
		alloc_percpu_gfp(struct np_cpu_buffer, GFP_KERNEL_ACCOUNT);
	return buffers->cpu ? 0 : -ENOMEM;
}

void np_buffers_exit(struct np_buffers *buffers)
{
	free_percpu(buffers->cpu);
}

int np_buffers_register(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN,
					    "nmiprof/record:prepare",
					    prepare_cpu, NULL);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void np_buffers_unregister(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
