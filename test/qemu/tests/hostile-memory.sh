# SPDX-License-Identifier: GPL-2.0
# What a process does to its own memory costs it its names, and nothing more.
# machine: kernel=6.12 smp=2 icount=3
# machine: kernel=6.12 pmu=intel smp=2 icount=3 append=nmi_watchdog=0
# machine: kernel=6.1 smp=2 icount=3 append=secretmem.enable=1 slow
# files: test/qemu/guest/record.sh
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# Leaves the recording's heading in "heading", and the module unloaded.
record_beside() {
	taskset 2 "$@" >ready &
	wait_for test -s ready
	taskset 1 thirds 100000 &
	load
	began=$(uptime_now)
	opctl record -g -a sleep 3 2>warnings
	assert_between seconds "$(seconds_since "$began")" 3 5
	assert_all_accounted_for
	umount $OP
	rmmod nmiprof

	cat warnings
	assert_finished
	report --comm thirds --focus main
	assert_thirds thirds
	assert_between "samples of the bystander" "$(samples)" 2500 3300
	report --sort comm
	assert_between "samples of the culprit" "$(samples hostile)" 2500 3300
}

test_secret_page_over_the_elf_header() {
	kernel_has SECRETMEM || skip "the kernel has no memfd_secret"
	record_beside as_user hostile secret
	report --comm hostile
	assert_between "named from its file" "$(share hostile spin)" 95 100
}

test_thread_stuck_in_mmap() {
	insmod /stuck_mmap.ko
	record_beside hostile stuck /dev/stuck_mmap
	assert_grep 'cannot name \[locked mappings\]: .*locked' warnings
}
