# SPDX-License-Identifier: GPL-2.0
# What a process does to its own memory costs it its names, and nothing more.
# machine: kernel=6.12 icount=3
# machine: kernel=6.12 pmu=intel icount=3 append=nmi_watchdog=0
# machine: kernel=6.1 icount=3 append=secretmem.enable=1 slow
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# Leaves the recorder's warnings in "said", and the module unloaded.
record_beside() {
	"$@" >ready &
	wait_for test -s ready
	thirds 100000 &
	load
	began=$(uptime_now)
	opctl record -g -a sleep 3 2>said
	assert_between seconds "$(seconds_since "$began")" 3 5
	assert_all_accounted_for
	umount $OP
	rmmod nmiprof

	cat said
	assert_finished
	report --comm thirds --focus main
	assert_near burn_sixty "$(burner_share burn_sixty)" 60 5
	named=$(samples)
	report --sort comm
	assert_between "all samples" "$(samples)" 2900 3500
	# A sample in a system call's entry code has no user stack.
	assert_near "the bystander's, under main" "$named" "$(samples thirds)" 12
	# The two share what the recorder leaves of one CPU.
	assert_between "the culprit's" "$(samples hostile)" 1000 1600
	assert_near "the bystander's" "$named" "$(samples hostile)" 100
}

test_secret_page_over_the_elf_header() {
	kernel_has SECRETMEM || skip "the kernel has no memfd_secret"
	record_beside as_user hostile secret
	report --comm hostile
	assert_between "named from its file" "$(share hostile burn_on)" 95 100
}

test_thread_stuck_in_mmap() {
	insmod /stuck_mmap.ko
	record_beside hostile stuck /dev/stuck_mmap
	assert_grep 'cannot name \[locked mappings\]: .*locked' said
}
