/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * What /dev/oprofile/buffer and /dev/oprofile/stream carry; see
 * Documentation/oprofilefs.rst.  A word is the kernel's unsigned long, and
 * every number is in the kernel's byte order.
 */
#ifndef _UAPI_NMIPROF_STREAM_H
#define _UAPI_NMIPROF_STREAM_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define NP_STREAM_MAGIC "NMIPROF\n"
#define NP_STREAM_VERSION 1

#define NP_STREAM_MAX_EVENTS 16
/* Callers in one sample, the kernel's and the program's together. */
#define NP_STREAM_MAX_DEPTH 255
/* Tasks in each of the lists, such as "pid=". */
#define NP_STREAM_MAX_TARGETS 256
/* Bytes of a user stack in one sample. */
#define NP_STREAM_MAX_STACK_BYTES (256 << 10)
/* Bytes in the payload of a sized record. */
#define NP_STREAM_MAX_PAYLOAD 8192
/* The same for the records that come only with "stack_bytes=". */
#define NP_STREAM_MAX_STACK_PAYLOAD (NP_STREAM_MAX_STACK_BYTES + 512)

struct np_stream_header {
	char magic[8];
	__u8 version;
	__u8 word_size;
	__u8 big_endian;
	__u8 reserved[5];
};

/*
 * A word of all ones is followed by one of these.  Any other word begins a
 * pair: an address or file offset, then the number of the event.
 */
enum np_code {
	NP_CODE_TASK = 1, /* thread, cookie of its program */
	NP_CODE_CPU = 2, /* CPU */
	NP_CODE_COOKIE = 3, /* cookie; 0 for memory that no file backs */
	NP_CODE_KERNEL = 4,
	NP_CODE_USER = 5,
	NP_CODE_MODULE_LOADED = 6,
	NP_CODE_TGID = 7, /* process; directly after NP_CODE_TASK */
	NP_CODE_TRACE_BEGIN = 8,

	/* The rest are in the stream alone. */
	NP_CODE_TRACE_END = 9,

	/*
	 * From here on a word gives the bytes of the payload, which is padded
	 * to whole words.  Readers skip codes and trailing bytes that they do
	 * not know.  Strings end with a NUL.
	 */
	NP_CODE_SIZED = 32,
	NP_CODE_START = NP_CODE_SIZED, /* "key value" lines */
	NP_CODE_COUNTS = 33, /* a __u64 for each enum np_count */
	NP_CODE_STOP = 34, /* the same, and final */
	NP_CODE_COMM = 35, /* struct np_stream_thread, or just the name */
	NP_CODE_FILE = 36, /* struct np_stream_file, path */
	NP_CODE_SYMBOL = 37, /* struct np_stream_symbol, name, "[module]" */
	NP_CODE_CGROUP = 38, /* a __u64 cookie, the path */
	NP_CODE_TIME = 39, /* a __u64: nanoseconds since the start */
	NP_CODE_MAPS = 40, /* struct np_stream_maps */
	NP_CODE_STACK = 41, /* struct np_stream_stack, registers, bytes */
	NP_CODE_WALL = 42, /* struct np_stream_wall */
	NP_CODE_VDSO = 43, /* its ELF image, before NP_CODE_MAPS that have it */
};

/* Each counts from the last NP_CODE_START. */
enum np_count {
	NP_COUNT_ELAPSED_NS,
	NP_COUNT_BUSY_NS,
	NP_COUNT_IDLE_NS,
	NP_COUNT_TAKEN,
	NP_COUNT_STORED,
	NP_COUNT_LATE,
	NP_COUNT_CUT_STACKS,
	NP_COUNT_LOST_CPU_BUFFER,
	NP_COUNT_LOST_EVENT_BUFFER,
	NP_COUNT_LOST_NO_MM,
	NP_COUNT_LOST_NO_MAPPING,
	NP_COUNT_LOST_NO_MEMORY,
	NP_COUNT_LOST_INVALID_PC,
	NP_COUNT_LOST_THROTTLED,
	NP_COUNT_LOST_OVERRUN,
	NP_COUNT_LOST_NESTED,
	NP_NR_COUNTS
};

#define NP_COUNT_FIRST_LOST NP_COUNT_LOST_CPU_BUFFER

#define NP_BUILD_ID_SIZE 64

/* Comes before the first use of its cookie. */
struct np_stream_file {
	__u64 cookie;
	__u64 size;
	__u64 mtime_ns;
	__u32 flags;
	__u32 build_id_size;
	__u8 build_id[NP_BUILD_ID_SIZE];
};

#define NP_FILE_DELETED 1
/* The kernel provides it, as it does "[vdso]". */
#define NP_FILE_SPECIAL 2
/* It was rewritten after it was sampled, so nothing in it names the samples. */
#define NP_FILE_CHANGED 4
/* With NP_FILE_SPECIAL: stands for mappings that their process kept locked. */
#define NP_FILE_LOCKED 8

/*
 * Comes before the first kernel address that it covers, and replaces any
 * symbol that it overlaps.  The name is empty if the kernel knows none.
 */
struct np_stream_symbol {
	__u64 start;
	__u64 size;
	__u64 module_base; /* as in /proc/modules, or 0 */
};

struct np_stream_thread {
	char comm[16];
	__u64 cgroup; /* its cookie, or 0 if that is unknown */
	__u32 uid; /* the user that its files get */
	__u32 own_tgid; /* its process, in its own PID namespace; or 0 */
	__u64 flags;
};

/* It is no kernel thread, though in exec or exit it may have no program. */
#define NP_THREAD_USER 1

/*
 * NP_CODE_TIME holds for the samples that follow on the same CPU.  Without
 * "timestamps=1" it comes with the first sample in each step of this length.
 */
#define NP_STREAM_TIME_STEP_NS 250000000

#define NP_STREAM_MAX_RANGES 2048
#define NP_STREAM_MAPS_KEPT 256

/* An executable mapping.  With a cookie of 0, @offset is @start. */
struct np_stream_range {
	__u64 start;
	__u64 size;
	__u64 offset;
	__u64 cookie;
};

/*
 * The code that a process had mapped, in order of address.  A reader keeps the
 * last NP_STREAM_MAPS_KEPT of each writer.  Their serials count up from 1.
 */
struct np_stream_maps {
	__u32 writer; /* below 65536 */
	__u32 serial;
	struct np_stream_range ranges[];
};

/* The registers are a __u64 each, in the order of their DWARF numbers. */
enum np_abi {
	NP_ABI_X86_64 = 1, /* 17: ax dx cx bx si di bp sp r8-r15 ip */
	NP_ABI_I386 = 2, /* 9: ax cx dx bx sp bp si di ip */
	NP_ABI_ARM64 = 3, /* 33: x0-x30 sp pc */
};

#define NP_STREAM_MAX_REGS 33

/*
 * Ends a stack whose last pair is the user instruction pointer, in place of the
 * user callers.  The registers follow, and then the bytes from @address on.
 */
struct np_stream_stack {
	__u32 maps_writer;
	__u32 maps_serial; /* 0 if the mappings could not be read */
	__u64 address; /* the stack pointer, less any red zone */
	__u16 abi;
	__u16 nr_regs;
	__u32 flags;
};

/* The stack goes on past "stack_bytes=". */
#define NP_STACK_TOO_DEEP 1
/* The ring had no room for the bytes. */
#define NP_STACK_NO_ROOM 2
/* A page was not in memory: the copy ends there, or has ones in its place. */
#define NP_STACK_ABSENT 4

enum np_thread_state {
	NP_STATE_RUNNING,
	NP_STATE_RUNNABLE,
	NP_STATE_BLOCKED,
};

/*
 * With "wall=1", comes before each sample.  That stands for @periods samples,
 * spread over @span_ns from the last NP_CODE_TIME on.
 */
struct np_stream_wall {
	__u64 span_ns;
	__u32 periods;
	__u32 state;
};

/*
 * With "branches=1" the start names these two events after the others.  A stack
 * of one is a list of branches, each a source and then its target.  Such lists
 * follow their sample, and are not among the samples that are counted.
 */
#define NP_EVENT_TAKEN "taken-branches"
#define NP_EVENT_MISPREDICTED "mispredicted-branches"

#define NP_ERROR_SIZE 384

/* For the descriptor of a session that has settings of its own. */
#define NP_IOC_START _IO('N', 0xc0)
#define NP_IOC_STOP _IO('N', 0xc1)
#define NP_IOC_DUMP _IO('N', 0xc2)
/* Why the last request was refused. */
#define NP_IOC_ERROR _IOR('N', 0xc3, char[NP_ERROR_SIZE])
/* Returns an O_PATH descriptor for the file of a cookie. */
#define NP_IOC_FILE _IOW('N', 0xc4, __u64)

#endif
