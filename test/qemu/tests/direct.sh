# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What programming the counters directly must leave alone, and leave behind.
#
# machine: kernel=6.12 pmu=intel smp=2 icount=2 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=haswell smp=2 icount=2 append=nmi_watchdog=0 slow
# files: test/qemu/guest/histogram.sh
# modules: msr

# shellcheck source=../guest/histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

# count SOURCE EVENT: in user mode, of a loop of a million turns
count() {
	opctl count --tsv --source "$1" -o counts -e "$2:u" hot_loop 1000000
	cut -f 1 counts
}

# libpfm4 gives these codes for INST_RETIRED:ANY and CPU_CLK_UNHALTED:THREAD.
test_codes_of_fixed_counters() {
	insmod /nmiprof.ko profile=off
	for source in pmu perf; do
		for pair in r100:instructions r200:cycles; do
			wanted=$(count $source ${pair#*:})
			assert_between "${pair#*:}" "$wanted" 1000000 100000000
			assert_near "${pair%:*} on $source" "$(count $source ${pair%:*})" \
				"$wanted" $((wanted / 100))
		done
	done
	assert_fails 'no counter of this CPU takes it' \
		opctl count --source pmu -e r400 true
}

test_model_specific_events_go_to_the_kernel() {
	load_with
	if [ "${pmu?}" = haswell ]; then
		choosy='r148 r8a3 r1c0 r2cd r81d0' incomplete=r1cd plain='r1c6 r4a4'
	else
		choosy='r1c0 r4a4 r2cd rce' incomplete='r1cd r1c6 r5d0' plain='r148 r81d0'
	fi
	for event in $choosy; do
		assert_refused "only the kernel's driver" source=pmu event="$event"
		control source=auto event="$event"
		assert_eq "$event" "$(status source)" perf
	done
	for event in $incomplete; do
		assert_refused 'needs a second register' source=pmu event="$event"
	done
	for event in $plain; do
		control source=auto event="$event"
		assert_eq "$event" "$(status source)" pmu
	done
}

# On any counter but the second, it counts nothing.
test_event_that_only_one_counter_takes() {
	[ "${pmu?}" = haswell ] || skip "only Haswell has such an event"
	insmod /nmiprof.ko profile=off
	assert_near r1c0 "$(count auto r1c0)" "$(count auto instructions)" 1000
}

test_time_in_a_guest_is_not_the_kernels() {
	load_with hz=10000
	for source in pmu perf nmi timer; do
		control source=$source cpus=0
		profile kload guest 200
		assert_eq "$source: charged to the host" "$(hits '^kload_fifty$')" 0
		assert_near "$source: the host's half" "$(hits '^kload_twenty$')" 1000 150
		assert_near "$source: the guest's half" "$(status guest)" 1000 150
		assert_all_accounted
	done

	opctl record -F 10000 sh -c 'echo 200 >/sys/module/kload/parameters/guest'
	opctl report --tsv >rows
	assert_grep kload_twenty rows
	assert_no_grep kload_fifty rows
	# A share, as the recorder takes some of the load's 200 ms.
	assert_near "where it entered the kernel" \
		"$(awk '$3 !~ /^\[/ { n += $2 } END { print n }' rows)" 50 5
}

# read_msr CPU NUMBER
read_msr() {
	dd if="/dev/cpu/$1/msr" bs=8 count=1 iflag=skip_bytes skip=$(($2)) 2>/dev/null |
		od -An -tu8 | tr -d ' '
}

# left_in CPU: the counters that are not 0
left_in() {
	for msr in 0xc1 0xc2 0xc3 0xc4 0x309 0x30a 0x30b; do
		[ "$(read_msr "$1" $msr)" = 0 ] || echo $msr
	done | xargs
}

test_no_count_is_left_for_rdpmc() {
	load_with
	echo branches instructions >/proc/nmiprof/perfctr/control
	assert_eq "counters in use" "$(left_in 1 | wc -w)" 3
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo unlink >/proc/nmiprof/perfctr/ops
	control stop
	echo 1 >/sys/devices/system/cpu/cpu1/online
	assert_eq "CPU 0" "$(left_in 0)" ''
	assert_eq "CPU 1, which was offline" "$(left_in 1)" ''
}

# A counter that stops may still have an NMI on its way, but not for long.
test_an_operators_nmi_gets_through() {
	load_with
	insmod /nmi_witness.ko
	echo branches >/proc/nmiprof/perfctr/control
	control stop
	sleep 0.2
	echo 1 >/sys/module/nmi_witness/parameters/button
	sleep 0.1
	assert_eq "unknown NMIs" "$(cat /sys/module/nmi_witness/parameters/unknown)" 2
}

# It must be the last.
test_reboot_while_sampling() {
	load_with hz=10000
	insmod /nmi_witness.ko
	kload shares 10
	end_case 0
	finish
	reboot -f
}

host_test_counters_stop_at_reboot() {
	assert_grep 'NMIs: [1-9][0-9]+ before the reboot, 0 after' "$CONSOLE"
}
