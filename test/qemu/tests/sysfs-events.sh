# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Events by their names in sysfs.  Those of packages are modules/stand_in_uncore.c's,
# whose two packages read 2 and 4 GB a second.
#
# machine: kernel=6.12 pmu=intel smp=4 sockets=2 icount=0 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=amd smp=4 sockets=2 icount=0 slow
# files: test/qemu/guest/perfctr.sh
# needs: perf

# shellcheck source=../guest/perfctr.sh
. "$SRC/test/qemu/guest/perfctr.sh"

READS=uncore_imc/cas_count_read/
WRITES=uncore_imc/cas_count_write/
MIB_IN_GB=953.67

load() {
	insmod /stand_in_uncore.ko
	insmod /nmiprof.ko profile=off "$@"
}

# cell ROW COLUMN: of the file "out", which has tabs or commas
cell() {
	sed -n "$1p" out | tr '\t' , | cut -d , -f "$2"
}

# assert_close WHAT GOT WANTED: to within 1%
assert_close() {
	assert_near "$1" "$2" "$3" "$(calc "$3 / 100")"
}

test_perf_and_opctl_agree_on_each_package() {
	load
	for tool in perf opctl; do
		$tool stat -x, -a --per-socket -e $READS,power/energy-pkg/ sleep 10 2>&1 |
			sort -t , -k 4,4 -k 1,1 >out
		assert_eq "$tool's rows" "$(cut -d , -f 1,4 out | xargs)" \
			'S0,Joules S1,Joules S0,MiB S1,MiB'
		assert_close "$tool: energy 0" "$(cell 1 3)" 100
		assert_close "$tool: energy 1" "$(cell 2 3)" 200
		assert_close "$tool: reads 0" "$(cell 3 3)" "$(calc "20 * $MIB_IN_GB")"
		assert_close "$tool: reads 1" "$(cell 4 3)" "$(calc "40 * $MIB_IN_GB")"
	done
}

test_bandwidth_in_one_command() {
	load
	opctl count -e $READS,$WRITES,power/energy-pkg/ sleep 2 >out
	cat out
	assert_grep '^Counts for the machine' out
	assert_close reads "$(sed -n 's|.*read/ *# in MiB; \(.*\) MB/s$|\1|p' out)" 6000
	assert_close writes "$(sed -n 's|.*write/ *# in MiB; \(.*\) MB/s$|\1|p' out)" 1500
	assert_close power "$(sed -n 's|.*# in Joules; \(.*\) W$|\1|p' out)" 30
	assert_grep '^ 66\.6.% .*  1$' out

	opctl stat -x, -I 500 -e imc_1/cas_count_write,name=out/ sleep 2 2>out
	assert_eq 'an interval' "$(cell 2 3-4) $(cell 2 8)" 'MiB,out MB/s'
	assert_close 'one controller' "$(cell 2 7)" 750
}

test_beside_a_commands_own_events() {
	load
	opctl count --tsv -e imc/event=4,umask=3/,cpu/event=0xc0/u counted loop 500 >out
	assert_count instructions "$(tsv_count cpu/event=0xc0/u out)" $((500 * M))
	assert_near 'lines, with no scale' "$(cell 1 1)" $((6000 * M / 64 / 2)) $((3 * M))
}

test_more_events_than_a_box_has_counters() {
	load
	opctl count --tsv -e $READS,$WRITES,$READS sleep 1 >out
	assert_between coverage "$(cell 1 3)" 60 73
	assert_close 'the estimate' "$(cell 1 4)" "$(calc "6 * $MIB_IN_GB")"
	assert_eq unit "$(cell 1 5)" MiB
}

test_another_pmu_of_each_cpu_follows_the_task() {
	load
	opctl count --tsv -e msr/tsc/,tsc sh -c 'counted hop 100; sleep 1' >out
	assert_between ticks "$(cell 2 1)" $((100 * M)) $((500 * M))
	assert_close msr/tsc/ "$(cell 1 1)" "$(cell 2 1)"
	opctl count --tsv -e msr/tsc/,instructions:u counted loop 100 >out
	assert_count instructions "$(cell 2 1)" $((100 * M))
}

test_listing() {
	load
	opctl events --tsv sysfs >out
	assert_eq 'once for both boxes' "$(grep -c cas_count_read out)" 1
	assert_grep "^$READS.sysfs.event=0x04,umask=0x03; in MiB; of a whole package" out
	assert_grep '^msr/tsc/' out
	opctl list 'sched:*' >out
	assert_grep '^  sched:sched_switch$' out
}

test_refusals() {
	load allow_users=1
	assert_fails 'will not count config=0x7' opctl count -e imc/event=7/ touch ran
	assert_fails 'takes no modifier' opctl count -e ${READS}u touch ran
	assert_fails 'any --sort but package' opctl count --sort pid -e $READS touch ran
	assert_fails 'recorded, but not counted' opctl count -e sched:sched_switch touch ran
	assert_fails 'only samples can be precise' opctl count -e cycles:p touch ran
	assert_fails 'needs CAP_PERFMON' as_user opctl count -e $READS,tsc true
	assert_fails 'needs CAP_PERFMON' as_user opctl count -e msr/tsc/ true
	test ! -e ran

	# Counted on each CPU, it would be read on the wrong one.
	type=$(printf %x "$(cat /sys/bus/event_source/devices/power/type)")
	refuses 'not supported' 'energy is not an event that each CPU' "energy@$type.2" \
		/proc/nmiprof/perfctr
}
