# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The pmu and perf sources, on each kind of counter.
#
# machine: kernel=6.12 pmu=intel smp=2 icount=2 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=amd-v2 smp=2 icount=2 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=intel icount=2 append=nmi_watchdog=0 cases=test_pmu_shares,test_perf_shares,test_counters_are_handed_back
# machine: kernel=6.12 pmu=amd-v2 icount=2 append=nmi_watchdog=0 cases=test_pmu_shares,test_perf_shares,test_counters_are_handed_back
# machine: pmu=intel-v1,intel-v4,amd,amd-core,hygon icount=2 append=nmi_watchdog=0 cases=test_pmu_shares,test_perf_shares,test_counters_are_handed_back
# files: test/qemu/guest/histogram.sh
# needs: perf

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

test_pmu_shares() {
	load_with hz=10000
	assert_eq source "$(status source)" pmu
	assert_grep '^reason using the counters directly' $STATUS
	profile kload shares 700
	assert_known_shares
	assert_near "samples in 0.7 s" "$(hits '^kload_')" 7000 350
	any_figures || assert_eq lost "$(status lost)" 0
	assert_all_accounted
}

test_perf_shares() {
	load_with source=perf hz=10000
	assert_eq source "$(status source)" perf
	profile kload shares 700
	assert_known_shares
	assert_all_accounted
}

test_counters_are_handed_back() {
	load_with source=pmu
	assert_fails 'busy' perf stat -e instructions true
	control stop
	perf stat -x, -o counts -e instructions:u,cycles true
	assert_grep '^[1-9][0-9]*,,instructions' counts
	assert_grep '^[1-9][0-9]*,,cycles' counts
}

# The emulator has fewer counters than the events that are pinned here.
test_perf_source_needs_counters_only_on_its_cpus() {
	insmod /nmiprof.ko profile=off
	# The source's trial runs on the writer's CPU.
	read -r me _ </proc/self/stat
	taskset -p 1 "$me"
	perf stat -C 1 -o counts -e "$(yes branches:D | head -n 8 | xargs | tr ' ' ,)" sleep 1000 &
	sleep 2
	assert_refused 'CPU 1 has no free counter' 'source=perf event=branches start'
	control source=perf event=branches cpus=0 start
	assert_refused 'CPU 1 has no free counter' cpus=0-1
	assert_eq state "$(status state)" running
	assert_grep ' cpus=0$' /proc/nmiprof/control
}

test_watchdog_takes_and_frees_the_counters() {
	echo 1 >/proc/sys/kernel/nmi_watchdog
	load_with hz=10000
	assert_eq source "$(status source)" perf
	assert_grep '^reason not pmu: .*nmi_watchdog=0' $STATUS
	assert_refused 'holds the counters' source=pmu
	as_user cat /proc/nmiprof/events >events
	assert_grep '^instructions$' events
	profile kload shares 700
	assert_known_shares

	echo 0 >/proc/sys/kernel/nmi_watchdog
	control start
	assert_eq source "$(status source)" pmu
}

# The emulator has at most six counters that take branches.
test_refusal_names_who_holds_the_counters() {
	load_with
	mount_oprofilefs
	many=branches,branches:u,branches:k,rc4,rc4:u,rc4:k
	for watchdog in 0 1; do
		control stop
		echo $watchdog >/proc/sys/kernel/nmi_watchdog
		control event=branches start
		assert_fails 'held by .*the histogram' opctl record -e $many true
	done
	[ "${pmu?}" = intel ] ||
		assert_fails 'NMI watchdog holds one' opctl record -e $many true
	control stop
	echo 0 >/proc/sys/kernel/nmi_watchdog
}

# With a period of just one round, a fixed period would hit one spot for ever.
test_load_in_step_with_the_period() {
	load_with hz=10000
	for source in pmu perf; do
		control source=$source period=57000
		profile kload in_step 1500
		assert_between samples "$(hits '^kload_')" 4000 100000
		assert_near $source "$(share kload_thirty_on_waking)" 30 3
	done
}

# The period times the samples is the events: 250 instructions a microsecond.
test_other_events() {
	load_with
	control event=instructions period=20000
	profile kload shares 500
	assert_near "samples" "$(status samples)" 6250 300
	assert_known_shares

	control event=r00c0:u
	assert_eq "a new event resets" "$(status samples)" 0
	profile kload shares 100
	assert_eq "kernel samples of a user event" "$(hits '^kload_')" 0

	assert_grep '^instructions$' /proc/nmiprof/events
	assert_grep '^branches$' /proc/nmiprof/events
	assert_refused 'unsupported bits' source=pmu event=r1000000000000c0
	if [ "${pmu?}" = intel ]; then
		assert_no_grep '^cache-misses$' /proc/nmiprof/events
		assert_refused 'cannot count cache-misses' event=cache-misses
		assert_refused 'offcore' source=pmu event=r1b7
	fi
}

test_period_longer_than_a_counter() {
	load_with hz=1
	control period=1099511627776
	profile kload shares 100
	assert_eq samples "$(status samples)" 0
}

# The limit is a sample in 12 us, and the load's last round may add 5 ms to its 100.
test_worst_period_leaves_time_to_work() {
	load_with
	for source in pmu perf; do
		for event in cycles instructions; do
			control source=$source event=$event period=256
			profile kload shares 100
			assert_between "$source $event: samples taken" \
				"$(hits '^kload_')" 500 8750
			assert_between "$source $event: samples skipped" \
				"$(status lost_throttled)" 10000 1000000
			assert_all_accounted
		done
	done
}

# The trial saw cheap NMIs.  Now each outlasts a period, and the next is waiting
# when it ends.  With cycles:k, none of those in the loop is a sample.
test_dearer_nmis_leave_time_to_work() {
	load_with
	delay=/sys/module/slow_nmi/parameters/delay_us
	for source in pmu nmi perf 'nmi event=cycles:k'; do
		control "source=$source" hz=50000 cpus=0 start
		insmod /slow_nmi.ko
		bare=$(taskset 1 stopwatch hot_loop 5000000)
		echo 200 >$delay
		slowed=$(taskset 1 stopwatch hot_loop 5000000)
		assert_between "$source: times slower" "$(calc "$slowed / $bare")" 1 10
		control stop
		rmmod slow_nmi
		assert_all_accounted
	done
}

test_cpus_come_and_go() {
	load_with hz=10000
	for source in pmu perf; do
		echo 0 >/sys/devices/system/cpu/cpu1/online
		control source=$source reset start
		echo 1 >/sys/devices/system/cpu/cpu1/online
		echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/devices/system/cpu/cpu1/online
		kload shares 100 1
		control stop
		assert_near "$source on CPU 1" "$(hits '^kload_')" 1000 150
	done
}

test_suspend() {
	load_with source=pmu hz=10000
	suspend_to_ram
	kload shares 100 0
	assert_near "on the boot CPU" "$(hits '^kload_')" 1000 150
	kload shares 100 1
	assert_near "and on the other" "$(hits '^kload_')" 2000 250
}
