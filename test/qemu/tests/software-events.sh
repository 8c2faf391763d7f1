# SPDX-License-Identifier: GPL-2.0
# Sampling on software events and tracepoints.
# machine: kernel=6.12 icount=1 cases=test_faults_with_stacks,test_switches_with_stacks,test_users_learn_nothing_of_the_kernel,test_refusals_name_their_cause
# machine: kernel=6.1 smp=2 icount=1 cases=test_across_hotplug,test_no_share_of_the_rate_limit
# machine: pmu=intel smp=2 icount=1 append=nmi_watchdog=0 slow
# machine: kernel=6.12 smp=2 parallel cases=test_in_any_context slow
# machine: kernel=6.12-arm64 pmu=arm icount=1 cases=test_faults_with_stacks,test_switches_with_stacks slow
# needs: perf
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# under FUNCTION [OPTION]...: the samples in or under it
under() {
	_function=$1
	shift
	report --inclusive "$@"
	samples "$_function"
}

assert_nothing_lost() {
	opctl report >heading
	assert_grep '^Lost: +none' heading
}

# The first call of mmap() and the like may fault too.
test_faults_with_stacks() {
	for stacks in dwarf fp; do
		opctl record --call-graph $stacks -e page-faults happenings faults 100
		assert_nothing_lost
		assert_grep '^Event: +page-faults, [0-9]+ samples, one for each event$' heading
		assert_between "$stacks: often" "$(under fault_often)" 300 310
		assert_between "$stacks: seldom" "$(under fault_seldom)" 100 102
		report
		assert_between "$stacks: in touch()" "$(samples touch)" 400 402
	done
}

test_across_hotplug() {
	[ "${smp?}" -gt 1 ] || skip "there is only one CPU"
	online=/sys/devices/system/cpu/cpu1/online
	for event in page-faults exceptions:page_fault_user:u; do
		opctl record -e $event sh -c "taskset 2 happenings faults 100
			echo 0 >$online; echo 1 >$online; usleep 100000
			taskset 2 happenings faults 100"
		report
		assert_between "$event: before and after" "$(samples touch)" 800 804

		echo 0 >$online
		opctl record -e $event sh -c "echo 1 >$online; usleep 100000
			taskset 2 happenings faults 100; echo 0 >$online"
		echo 1 >$online
		report
		assert_between "$event: on a new CPU" "$(samples touch)" 400 402
	done
}

test_no_share_of_the_rate_limit() {
	rates_hold || skip "the rate limit depends on the cost of a sample"
	insmod /nmiprof.ko profile=off
	sleep 1000 &
	sleeper=$!
	for n in 1 2 3; do
		opctl record -q -o idle$n -p $sleeper \
			-e page-faults,minor-faults,major-faults,cpu-migrations &
	done
	wait_for are_recording 3
	opctl record -F 10000 --source timer thirds 200
	opctl report >heading
	assert_no_grep '^Lost: .*limit' heading
}

# A task may also be preempted, or wake before it has left the CPU.
test_switches_with_stacks() {
	for event in context-switches sched:sched_switch; do
		opctl record -g -e $event happenings sleeps 20
		assert_near "$event: often" "$(under sleep_often)" 60 3
		assert_near "$event: seldom" "$(samples sleep_seldom)" 20 3
		assert_near "$event: in the kernel" "$(samples do_nanosleep)" 80 3
		report --callers schedule
		assert_no_grep '[[:space:]]schedule$' rows

		opctl record --call-graph fp -e $event happenings sleeps 20
		assert_near "$event, by frame pointers" "$(under do_nanosleep)" 80 3
		assert_near "$event, in user mode" "$(samples clock_nanosleep)" 80 3
	done
}

test_perf_agrees() {
	for pair in page-faults:faults sched:sched_switch:sleeps; do
		event=${pair%:*}
		opctl record -e "$event" happenings "${pair##*:}" 50
		report --sort image
		perf record -q -B -N --no-bpf-event -c 1 -e "$event" happenings "${pair##*:}" 50
		wanted=$(perf script -F ip | wc -l)
		assert_between "perf's $event" "$wanted" 200 400
		assert_near "$event" "$(samples)" "$wanted" 10
	done
}

# The mean of a short, even period is where a careless jitter goes wrong.
test_periods_count_the_targets_events_alone() {
	sh -c 'while :; do happenings faults 50; done' &
	opctl record -e page-faults/2,minor-faults -c 10 happenings faults 2000
	kill $!
	report -e page-faults
	assert_near "one in 2" "$(samples touch)" 4000 200
	report -e minor-faults
	assert_near "one in 10" "$(samples touch)" 800 60
	report --sort pid
	assert_eq processes "$(wc -l <rows)" 1
}

test_beside_counters_and_clocks() {
	insmod /nmiprof.ko
	for pair in cycles:pmu cpu-clock:timer; do
		opctl record -g -e "page-faults,${pair%:*}" sh -c 'happenings faults 100; thirds 50'
		opctl report >heading
		assert_grep "^Source: +${pair#*:}" heading
		assert_between faults "$(under fault_often -e page-faults)" 300 310
		assert_between "${pair%:*}" "$(under burn_sixty -e "${pair%:*}")" 10 60
	done
}

test_top() {
	sh -c 'while :; do happenings faults 100; sleep 0.05; done' &
	opctl top -e page-faults -n 1 -d 0.3 >screen
	assert_grep 'page-faults' screen
	assert_grep ' touch$' screen
}

# Under the locks of the run queue and the timers, in the interrupts and lookups
# that a sample itself causes, and in a fault of the copy of a stack.  Without frame
# pointers in libc the walk meets addresses that miss the cache each time.
test_in_any_context() {
	load
	for stacks in fp dwarf; do
		for events in sched:sched_wakeup,timer:hrtimer_start,exceptions:page_fault_kernel \
			irq_vectors:irq_work_entry,mmap_lock:mmap_lock_released,kmem:kmalloc; do
			opctl record -a --call-graph $stacks -e $events \
				sh -c 'happenings sleeps 2; happenings faults 10'
			assert_all_accounted_for
			assert_finished
		done
	done
}

test_users_learn_nothing_of_the_kernel() {
	insmod /nmiprof.ko profile=off allow_users=1
	chown user .
	as_user opctl record -g -e page-faults,context-switches \
		sh -c 'happenings faults 100; happenings sleeps 10'
	assert_between faults "$(under fault_often -e page-faults:u)" 300 310
	assert_no_grep '\[kernel\]' rows
	assert_near switches "$(under sleep_often -e context-switches:u)" 30 3
	assert_no_grep '\[kernel\]' rows

	# shellcheck disable=SC2016 # the inner shell expands it
	assert_fails 'needs CAP_PERFMON' as_user sh -c \
		'exec capture_stream 10 "pid=$$ events=tracepoint@2.1:u"'
	assert_fails 'only user mode' as_user opctl record -e page-faults:k true
}

test_refusals_name_their_cause() {
	assert_fails 'sched:nonesuch' opctl record -e sched:nonesuch true
	assert_fails 'stands in for cycles' opctl record -e cpu-clock,cycles true
	assert_fails 'can be counted, but not sampled' opctl record -e msr/tsc/ true
	assert_fails 'sampled alone' opctl record --wall -e page-faults true
	opctl record -e alignment-faults true 2>warnings
	assert_grep 'it did not happen' warnings
}
