# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# CPUs that really run at once, so that the module's barriers matter.
#
# machine: kernel=6.12 pmu=intel smp=2 parallel append=nmi_watchdog=0
# machine: kernel=6.1 pmu=amd-v2,none smp=4 parallel append=nmi_watchdog=0 slow
# files: test/qemu/guest/histogram.sh

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

test_loads_pass_stores() {
	[ "${host_cpus?}" -gt 1 ] || skip "the host has one CPU"
	store_buffering 300
}

# Stock QEMU keeps a translation of the INT3 that stood there for a moment.
test_text_is_patched_while_it_runs() {
	taskset 1 insmod /patch_text.ko flips=100
}

has_sampled() {
	[ "$(status samples)" -ge "$1" ]
}

# CPU 0 drains the staging table that CPU 1 is adding to.
test_no_sample_is_lost_in_draining() {
	load_with hz=5000
	taskset 2 sh -c 'while :; do cat /proc/self/stat; done' >/dev/null &
	taskset -p 1 $$
	sources=timer
	[ "${pmu?}" = none ] || sources='pmu perf timer'
	for source in $sources; do
		control stop reset "source=$source" start
		until has_sampled 5000; do
			cat $TOP >/dev/null
		done
		control stop
		assert_eq source "$(status source)" "$source"
		assert_between "the hot list" "$(hits .)" 500 100000000
		assert_all_accounted
	done
}
