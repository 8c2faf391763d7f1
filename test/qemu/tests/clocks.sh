# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The timer and nmi sources, and falling back to them.
#
# machine: smp=2 icount=2
# machine: pmu=mute icount=2 append=nmi_watchdog=0 cases=test_auto_falls_back
# files: test/qemu/guest/histogram.sh

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

test_auto_falls_back() {
	if [ "${pmu?}" = mute ]; then
		why='no interrupt came in a trial'
	else
		why='has no PMU'
	fi
	load_with
	assert_eq source "$(status source)" timer
	assert_grep "^reason not pmu: .*$why; not perf: .*; using a timer" $STATUS
	assert_refused "$why" source=pmu
	assert_refused 'not perf' source=perf
	assert_refused 'instructions needs a hardware counter' event=instructions
	assert_refused 'not for branches' source=timer event=branches
	assert_no_grep 'instructions' /proc/nmiprof/events
	profile kload shares 200
	assert_between samples "$(status samples)" 150 1000
}

test_timer_shows_interrupts_off_as_late() {
	load_with source=timer hz=10000
	control cpus=0
	profile kload shares 1500
	all=$(status samples)
	assert_near fifty "$(calc "100 * $(hits '^kload_fifty$') / $all")" 50 3
	assert_near twenty "$(calc "100 * $(hits '^kload_twenty$') / $all")" 20 3
	assert_near late "$(calc "100 * $(status late) / $all")" 30 3
	assert_eq "seen with interrupts off" "$(hits irqs_off)" 0
	assert_all_accounted

	readprof >list 2>advice
	assert_grep 'source=nmi' advice
}

test_nmi_sees_interrupts_off() {
	load_with source=nmi hz=10000
	control cpus=0
	profile kload shares 1000
	assert_known_shares
	assert_between late "$(status late)" 0 200
	assert_all_accounted
}

test_nmi_is_late_when_every_cpu_is_blind() {
	load_with source=nmi hz=10000
	control reset
	kload blind 500 0 &
	kload blind 500 1
	wait
	control stop
	assert_between late \
		"$(calc "100 * $(status late) / $(status samples)")" 80 100
	assert_all_accounted
}

test_load_in_step_with_the_period() {
	load_with hz=2000
	echo 500 >/sys/module/kload/parameters/step_us
	for source in timer nmi; do
		control source=$source cpus=0
		profile kload in_step 8000
		assert_near "$source: busy" \
			"$(calc "100 * $(hits '^kload_') / $(status samples)")" 25 3
		assert_near "$source: idle" \
			"$(calc "100 * $(status idle) / $(status samples)")" 72 5
		assert_near $source "$(share kload_thirty_on_waking)" 30 3
	done
}

test_worst_period_leaves_time_to_work() {
	load_with
	for source in timer nmi; do
		control source=$source period=256 cpus=0
		profile kload shares 100
		assert_between "$source: taken" "$(hits '^kload_')" 500 8500
		assert_between "$source: all that were due" "$(status samples)" \
			350000 700000
	done
}

test_cpus_come_and_go() {
	load_with hz=10000
	for source in timer nmi; do
		control source=$source reset start
		echo 0 >/sys/devices/system/cpu/cpu1/online
		kload shares 100 0
		assert_near "$source, alone" "$(hits '^kload_fifty$')" 500 120
		echo 1 >/sys/devices/system/cpu/cpu1/online
		control reset
		kload shares 100 0
		kload shares 100 1
		assert_near "$source, both" "$(hits '^kload_fifty$')" 1000 200
	done
	assert_near "interrupts off" "$(share kload_thirty_irqs_off)" 30 6

	control source=timer
	echo 0 >/sys/devices/system/cpu/cpu1/online
	assert_refused 'two or more CPUs' source=nmi
}

test_suspend() {
	load_with source=nmi hz=1000
	suspend_to_ram
	kload shares 500 0
	kload shares 500 1
	assert_near samples "$(hits '^kload_')" 1000 150
}
