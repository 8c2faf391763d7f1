# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # the helpers set variables, to numbers
# Counts through /proc/<pid>/perfctr and libperfctr, on both sources: with the
# NMI watchdog on, the counters are the kernel's.
#
# machine: kernel=6.12 pmu=intel smp=2 icount=0 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=amd-v2 smp=2 icount=0
# machine: kernel=6.1 pmu=amd-core smp=2 icount=0 append=nmi_watchdog=0 cases=test_moved_between_cpus,test_library_overflow_signals
# machine: kernel=6.12 pmu=intel smp=2 icount=0 cases=test_moved_between_cpus,test_library_overflow_signals
# machine: kernel=6.12-rt pmu=amd-v2 smp=2 icount=0 append=nmi_watchdog=0 slow
# machine: kernel=6.1-rt pmu=intel-v4 smp=2 icount=0 slow
# needs: perf
# files: test/qemu/guest/perfctr.sh

# shellcheck source=../guest/perfctr.sh
. "$SRC/test/qemu/guest/perfctr.sh"

load() {
	find_me
	insmod /nmiprof.ko profile=off "$@"
}

# agree MILLIONS ARGUMENT...: "counted" counts so, by us and by perf
agree() {
	millions=$1
	shift
	start_counted "$@"
	echo instructions:u branches:u cpu-migrations context-switches \
		>"$dir/control"
	finish_counted
	assert_millions "$millions" state

	# While we have the counters, perf is refused.
	wait_for scheduler_is_unhooked
	perf stat -x ' ' -o perf.txt -e instructions:u counted "$@"
	assert_count "perf's count" \
		"$(awk '/instructions/ { print $1 }' perf.txt)" \
		"$(count instructions:u state)"
}

test_source_follows_the_watchdog() {
	load
	echo cycles >/proc/$me/perfctr/control
	if grep -q nmi_watchdog=0 /proc/cmdline; then
		assert_eq source "$(field source /proc/$me/perfctr/info)" pmu
	else
		assert_eq source "$(field source /proc/$me/perfctr/info)" perf
		assert_grep '^reason .*watchdog' /proc/$me/perfctr/info
	fi
}

test_alone() {
	load
	agree 200 loop 200
	assert_count branches "$(count branches:u state)" $((2 * M))
	assert_eq rows "$(awk '{ printf "%s ", $1 }' state)" \
		'instructions:u branches:u cpu-migrations context-switches tsc '
	assert_between tsc "$(count tsc state)" $((200 * M)) $((220 * M))
}

test_beside_a_busy_neighbour() {
	load
	counted forever 0 &
	taskset -p 1 $!
	taskset -p 1 $me
	agree 200 loop 200
	assert_between switches "$(count context-switches state)" 10 1000
}

test_tasks_with_different_events_share_a_cpu() {
	! watchdog_is_on || skip "the kernel's counters are shared by all tasks"
	load
	counted forever 0 &
	neighbour=$!
	taskset -p 1 $neighbour
	echo cycles:u cycles:k instructions:k branches:k instructions \
		>/proc/$neighbour/perfctr/control
	start_counted loop 200
	taskset -p 1 "$pid"
	echo instructions:u branches:u branches cycles >"$dir/control"
	finish_counted
	assert_millions 200 state
	assert_count branches "$(count branches:u state)" $((2 * M))
	assert_eq "the neighbour's coverage" \
		"$(cut -d ' ' -f 3 /proc/$neighbour/perfctr/state | sort -u)" 100.00
}

test_moved_between_cpus() {
	load
	agree 200 hop 200
	assert_between migrations "$(count cpu-migrations state)" 19 22
}

test_migrations_count_where_they_arrive() {
	load
	dir=/proc/nmiprof/perfctr
	echo cpu-migrations cpus=1 >$dir/control
	counted hop 200
	echo stop >$dir/ops
	arrivals=$(awk '$1 == 1 && $2 == "cpu-migrations" { print $3 }' $dir/cpus)
	assert_between arrivals "$arrivals" 9 30
	assert_eq "the sum" "$(count cpu-migrations $dir/state)" "$arrivals"
}

test_past_32_bits() {
	load
	agree 4400 loop 4400
}

test_threads_and_children_from_before_and_after() {
	load
	agree 500 family 100
}

test_without_descendants() {
	load
	start_counted family 100
	echo instructions:u inherit=0 >"$dir/control"
	finish_counted
	assert_millions 300 state
}

test_one_thread() {
	load
	start_counted family 100
	dir=/proc/$pid/task/$pid/perfctr
	echo instructions:u >"$dir/control"
	finish_counted
	assert_millions 100 state
}

test_across_exec() {
	load
	start_counted exec 100 counted loop 50
	echo instructions:u >"$dir/control"
	finish_counted
	assert_millions 150 state
}

test_stop_resume_and_reset() {
	load
	dir=/proc/$me/perfctr
	echo instructions:u >$dir/control
	counted loop 1000
	echo stop >$dir/ops
	cp $dir/state first
	counted loop 100
	cmp first $dir/state
	echo resume >$dir/ops
	counted loop 1000
	echo stop >$dir/ops
	assert_millions 2000 $dir/state
	echo resume >$dir/ops
	echo reset >$dir/ops
	counted loop 1000
	echo stop >$dir/ops
	assert_millions 1000 $dir/state
	echo unlink >$dir/ops
	assert_eq state "$(field state $dir/info)" idle
}

test_the_machine() {
	load
	dir=/proc/nmiprof/perfctr
	echo instructions:u >$dir/control
	taskset 1 counted loop 1000
	taskset 2 counted loop 2000
	echo stop >$dir/ops
	assert_millions 3000 $dir/state
	for cpu in 0 1; do
		assert_count "CPU $cpu" \
			"$(awk -v cpu=$cpu '$1 == cpu { print $3 }' $dir/cpus)" \
			$(((cpu + 1) * 1000 * M))
	done
}

test_cpu_hotplug() {
	load
	dir=/proc/nmiprof/perfctr
	echo instructions:u >$dir/control
	echo instructions:u >/proc/$me/perfctr/control
	taskset 2 counted loop 1000
	echo 0 >/sys/devices/system/cpu/cpu1/online
	counted loop 1000
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset 2 counted loop 1000
	echo stop >$dir/ops
	assert_millions 3000 /proc/$me/perfctr/state
	assert_count machine "$(count instructions:u $dir/state)" $((3000 * M))
}

# slow: the guest sleeps for five seconds
test_suspend() {
	load
	taskset -p 1 $me
	echo instructions:u >/proc/nmiprof/perfctr/control
	echo instructions:u >/proc/$me/perfctr/control
	counted loop 1000
	suspend_to_ram
	counted loop 1000
	taskset 2 counted loop 1000
	for dir in /proc/nmiprof/perfctr /proc/$me/perfctr; do
		echo stop >$dir/ops
		assert_count $dir "$(count instructions:u $dir/state)" $((3000 * M))
	done
}

test_too_many_events() {
	load
	dir=/proc/$me/perfctr
	echo instructions:u >$dir/control
	refuses 'No space' 'only [3-6] of these 8 hardware events fit' \
		'r41 r42 r43 r44 r45 r46 r47 r48' $dir
	fit=$(field error $dir/info | cut -d ' ' -f 2)
	echo reset >$dir/ops
	counted loop 1000
	echo stop >$dir/ops
	assert_count 'the old set' "$(count instructions:u $dir/state)" $((1000 * M))
	echo resume >$dir/ops

	# That many do fit, although the old set is there until they start.
	seq "$fit" | sed s/^/r4/ | xargs echo >$dir/control
	assert_eq coverage "$(cut -d ' ' -f 3 $dir/state | sort -u)" 100.00
}

test_beside_both_samplers() {
	insmod /nmiprof.ko
	mount_oprofilefs
	echo instructions/1000000 >/dev/oprofile/events
	cat /dev/oprofile/stream >capture &
	reader=$!
	wait_for put 1 /dev/oprofile/enable
	start_counted hop 200
	echo instructions:u >"$dir/control"
	finish_counted
	echo 0 >/dev/oprofile/enable
	wait $reader
	assert_millions 200 state
	# The jitter gives the loop's 200 samples a deviation of 4.
	assert_between 'histogram samples' "$(field user /proc/nmiprof/status)" 180 400
	assert_between 'stream samples' "$(field samples /dev/oprofile/status)" 180 500
}

test_two_users_of_one_process() {
	load allow_users=1
	start_counted as_user loop 200
	exec 3<>"$dir/control"
	echo private instructions:u >&3
	as_user sh -c "echo instructions:u branches:u >$dir/control"
	echo cycles >"$dir/control"
	echo stop >"$dir/ops"
	echo unlink >"$dir/ops"
	as_user sh -c "exec <$dir/state; echo >fifo
		while [ -e $dir ]; do sleep 0.1; done; cat >theirs" &
	wait "$pid"
	wait $!
	cat <&3 >ours
	assert_millions 200 ours
	assert_millions 200 theirs
}

# A sampler takes a counter for half of the time.
test_coverage_shows_a_lost_counter() {
	load
	dir=/proc/$me/perfctr
	taskset -p 1 $me
	events='branches:u branches:k branches r41 r42 r43'
	until put "$events" $dir/control; do
		events=${events% *}
	done
	counted loop 500
	assert_eq before "$(cut -d ' ' -f 3 $dir/state | sort -u)" 100.00
	echo start event=r44 period=1000000 >/proc/nmiprof/control
	counted loop 500
	echo stop >/proc/nmiprof/control
	echo stop >$dir/ops
	# r41 never happens, and must not seem to lose more for that.
	assert_near 'the time without a counter' \
		"$(awk '{ lost += 100 - $3 } END { print lost }' $dir/state)" 50 5
	assert_near 'branches, scaled by their coverage' \
		"$(awk '$1 == "branches:u" { printf "%d", $2 / $3 * 100 }' $dir/state)" \
		$((10 * M)) $((M / 2))
}

test_users_get_their_own_user_mode_counts() {
	load allow_users=1
	start_counted as_user family 100
	assert_fails 'Permission denied' \
		as_user sh -c "echo instructions >$dir/control"
	as_user cat "$dir/info" >info
	assert_grep '^error .*kernel mode needs CAP_PERFMON' info
	as_user sh -c "echo instructions:u >$dir/control; exec <$dir/state
		echo >fifo; while [ -e $dir ]; do sleep 0.1; done; cat >state" &
	wait "$pid"
	wait $!
	assert_millions 500 state
}

test_users_do_not_follow_a_setuid_exec() {
	load allow_users=1
	chmod 777 .
	cp "$(which counted)" plain
	cp plain setuid
	chmod 4755 setuid
	as_user opctl count --tsv -e instructions:u counted exec 100 ./plain loop 50 >out
	assert_count plain "$(tsv_count instructions:u out)" $((150 * M))
	as_user opctl count --tsv -e instructions:u counted exec 100 ./setuid loop 50 \
		>out 2>err
	assert_count set-uid "$(tsv_count instructions:u out)" $((100 * M))
	assert_grep 'lack 1 of the tasks' err
	assert_fails 'nothing was counted' as_user opctl count ./setuid loop 1

	start_counted as_user exec 100 ./setuid loop 50
	echo instructions:u >"$dir/control"
	finish_counted
	assert_millions 150 state
}

test_killed_opctl_leaves_nothing() {
	load
	start_counted loop 1
	opctl count -e instructions -p "$pid" &
	wait_for eval '! scheduler_is_unhooked'
	sleep 1
	kill -9 $!
	wait $! || true
	scheduler_is_unhooked
	assert_eq references "$(cat /sys/module/nmiprof/refcnt)" 0
	perf stat -x ' ' -o perf.txt -e instructions:u counted loop 100
	assert_count perf "$(awk '/instructions/ { print $1 }' perf.txt)" $((100 * M))
}

test_library_regions() {
	load
	perfctr_calls regions
}

# perf leaves counters that the kernel zeroes when RDPMC is first allowed.
test_library_reads_without_a_system_call() {
	! watchdog_is_on || skip "RDPMC is off on the perf source"
	load
	perf stat -a -o perf.txt -e cycles,instructions,branches,branches:u true
	echo cycles instructions branches >/proc/nmiprof/perfctr/control
	perfctr_calls no_system_call
	assert_eq coverage \
		"$(cut -d ' ' -f 3 /proc/nmiprof/perfctr/state | sort -u)" 100.00
}

test_library_with_rdpmc_forbidden() {
	load
	policy=/sys/bus/event_source/devices/cpu/rdpmc
	trap 'echo 1 >$policy' EXIT
	echo 0 >$policy
	perfctr_calls regions
}

test_library_own_thread() {
	load allow_users=1
	as_user perfctr_calls own_thread
}

test_library_overflow_signals() {
	load
	perfctr_calls overflow
	perfctr_calls overflow_asleep
}

test_library_other_thread() {
	load
	perfctr_calls remote
}

test_library_whole_cpus() {
	load
	perfctr_calls global
}

# P6 wanted the enable bit on the first counter alone, and others on both.
test_client_of_2004() {
	load allow_users=1
	as_user perfctr_client 0x410048 0x410043
	as_user perfctr_client 0x410048 0x010043
	for second in 0x4100c0 0x0100c0; do
		as_user perfctr_client 0x410048 $second >out
		assert_count "$second" "$(field pmc1 out)" $((20 * M))
		assert_between tsc "$(field tsc out)" $((20 * M)) $((22 * M))
	done
}
