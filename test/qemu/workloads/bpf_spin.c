// SPDX-License-Identifier: GPL-2.0
/* bpf_spin NAME RUNS: spends its time in a BPF program called NAME. */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct bpf_insn count_down[] = {
	{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 2000 },
	{ .code = BPF_ALU64 | BPF_SUB | BPF_K, .imm = 1 },
	{ .code = BPF_JMP | BPF_JNE | BPF_K, .off = -2 },
	{ .code = BPF_JMP | BPF_EXIT },
};

int main(int argc, char **argv)
{
	static union bpf_attr load, run;
	static const char license[] = "GPL";
	static char packet[64];
	int fd;

	if (argc != 3)
		errx(2, "usage: bpf_spin NAME RUNS");

	load.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	load.insns = (uintptr_t)count_down;
	load.insn_cnt = sizeof(count_down) / sizeof(*count_down);
	load.license = (uintptr_t)license;
	snprintf(load.prog_name, sizeof(load.prog_name), "%s", argv[1]);
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	if (fd < 0)
		err(1, "cannot load the program");

	run.test.prog_fd = fd;
	run.test.data_in = (uintptr_t)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = atoi(argv[2]);
	if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)))
		err(1, "cannot run the program");

	/* Long enough for the histogram to name what it has seen. */
	usleep(300000);
	return 0;
}
