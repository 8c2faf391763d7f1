# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Each allocation fails in turn, and the module comes and goes 1,000 times.
#
# machine: kernel=6.12-debug pmu=intel smp=2 icount=0 memory=1024 append=nmi_watchdog=0
# timeout: 14400
# files: test/qemu/guest/histogram.sh test/qemu/guest/torture.sh

# shellcheck source=../qemu/guest/torture.sh
. "$SRC/test/qemu/guest/torture.sh"

# allow_failures [ADDRESS]: only in calls made from code at or above ADDRESS
allow_failures() {
	debugfs=/sys/kernel/debug
	[ -e $debugfs/failslab ] || mount -t debugfs nodev $debugfs
	echo N >$debugfs/failslab/ignore-gfp-wait
	for kind in failslab fail_page_alloc fail_usercopy; do
		echo 0 >$debugfs/$kind/verbose
		echo "${1:-0}" >$debugfs/$kind/require-start
	done
}

# each UNDO ACTION ARGUMENT...
each() {
	tries=$(fail_each "$@")
	shift
	echo "$tries tries: $*"
	[ "$tries" -gt 1 ] || fail "no allocation failed in: $*"
}

test_a_leak_is_noticed() {
	insmod /misbehave.ko how=leak
	(assert_no_leak) 2>report && fail "no leak was found"
	assert_grep 'kstrdup' report
}

# The loader's own allocations, of which there are thousands, are left alone.
test_failures_in_loading() {
	allow_failures 0xffffffffc0000000
	each '[ ! -e /proc/nmiprof ] || rmmod nmiprof' insmod /nmiprof.ko profile=12
	assert_no_leak
}

test_failures_in_the_histogram() {
	allow_failures
	load_with hz=100
	for source in pmu perf nmi timer; do
		control stop
		each 'echo stop shift=9 source=auto >/proc/nmiprof/control' \
			write /proc/nmiprof/control "source=$source shift=10 start"
	done
	profile kload shares 100
	for file in $TOP $STATUS /proc/nmiprof/events /proc/profile; do
		each : read "$file"
	done
	assert_all_accounted
	assert_no_leak
}

test_failures_in_oprofilefs() {
	allow_failures
	insmod /nmiprof.ko profile=off hz=100
	mkdir -p /dev/oprofile
	each 'umount /dev/oprofile 2>/dev/null; :' mount /dev/oprofile
	mount_oprofilefs
	each : write /dev/oprofile/events 'cycles branches'
	# Each page of a buffer is one more try.
	echo 512 >/dev/oprofile/cpu_buffer_size
	echo 4096 >/dev/oprofile/buffer_size
	echo 1024 >/dev/oprofile/buffer_watershed
	each : open /dev/oprofile/buffer
	each : open /dev/oprofile/stream

	exec 3</dev/oprofile/stream
	each 'echo 0 >/dev/oprofile/enable' write /dev/oprofile/enable 1
	each : read /dev/oprofile/cookies
	each : list /dev/oprofile/files
	exec 3<&-
	assert_no_leak
}

# A fork is not tried: it takes its tracked task from a pool.
test_failures_in_perfctr() {
	allow_failures
	insmod /nmiprof.ko profile=off
	sleep 100000 &
	for watchdog in 0 1; do
		echo $watchdog >/proc/sys/kernel/nmi_watchdog
		for dir in /proc/$!/perfctr /proc/nmiprof/perfctr; do
			each "echo unlink 2>/dev/null >$dir/ops; :" \
				write "$dir/control" 'instructions cycles page-faults'
			echo instructions >"$dir/control"
			each : read "$dir/state"
			echo unlink >"$dir/ops"
		done
	done
	echo 0 >/proc/sys/kernel/nmi_watchdog
	each : list /proc/$!/perfctr
	assert_no_leak
}

test_a_thousand_loads() {
	for _ in $(seq 250); do
		for source in pmu perf nmi timer; do
			insmod /nmiprof.ko profile=12 source=$source
			rmmod nmiprof
		done
	done
	assert_no_leak
}
