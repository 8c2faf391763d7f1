# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The perf source on what the emulator lacks, against modules/stand_in_pmu.c:
# two kinds of core, skid, and drivers that are particular about exclude_guest.
#
# machine: kernel=6.12 smp=2 icount=2
# files: test/qemu/guest/histogram.sh

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

load() {
	insmod /stand_in_pmu.ko "$@"
	load_with source=perf hz=10000
}

test_either_rule_on_guests() {
	load exclude_guest=1
	for rule in 1 0; do
		control stop
		echo $rule >/sys/module/stand_in_pmu/parameters/exclude_guest
		profile kload shares 100
		assert_between "samples with exclude_guest=$rule" "$(hits '^kload_')" 500 1100
	done
}

test_raw_event_on_a_small_core() {
	load
	control event=r1234 period=100000
	profile kload shares 100 1
	assert_between samples "$(hits '^kload_')" 500 1100

	taskset 2 opctl count --tsv -o counts -e r1234 hot_loop 1000000
	assert_grep '^[1-9][0-9]*.r1234.100.00' counts
}

test_overflow_signal_on_each_kind_of_core() {
	load
	control stop
	for cpus in 1 2; do
		for event in cycles r1234; do
			taskset $cpus hot_loop 200000000 &
			sleep 0.1
			echo "$event/1000000 signal=10" >/proc/$!/task/$!/perfctr/control
			wait $! && fail "no signal for $event on CPUs $cpus"
			assert_eq "exit status" $? 138
		done
	done
}

test_event_that_needs_a_second_register() {
	load
	assert_refused 'r1b7 needs a second register' event=r1b7
	taskset 1 opctl count --tsv -o counts -e cpu_core/config=0x1b7,config1=1/ hot_loop 1000000
	assert_grep '^[1-9][0-9]*.cpu_core.*100.00' counts
}

test_skid_stays_out_of_the_kernels_bins() {
	load
	control event=cycles:u
	profile kload shares 100
	assert_between "user samples" "$(status user)" 500 3000
	assert_eq "kernel samples" "$(hits .)" 0
	assert_all_accounted
}
