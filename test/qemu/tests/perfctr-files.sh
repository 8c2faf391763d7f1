# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # the helpers set variables, to numbers
# shellcheck disable=SC2016,SC3045 # inner shells expand; busybox has ulimit -u
# The perfctr directories: names, lifetimes, rights and limits, with no PMU.
#
# machine: kernel=6.1 smp=2 icount=4
# machine: kernel=6.12 icount=2 cases=test_10000_processes_leave_no_memory
# machine: kernel=6.12,6.12-rt smp=2 icount=4 slow
# needs: unshare
# files: test/qemu/guest/perfctr.sh

# shellcheck source=../guest/perfctr.sh
. "$SRC/test/qemu/guest/perfctr.sh"

FILES='control info ops page state'

load() {
	find_me
	insmod /nmiprof.ko profile=off "$@"
}

listing() {
	# shellcheck disable=SC2011,SC2012 # it is ls that is tested
	ls "$1" | xargs
}

test_listed_beside_the_kernels_entries() {
	find_me
	for dir in /proc/$me /proc/$me/task/$me; do
		{ ls $dir && echo perfctr; } | sort >wanted
		load
		# shellcheck disable=SC2012
		ls $dir | sort | cmp - wanted
		assert_eq files "$(listing $dir/perfctr)" "$FILES"
		test ! -e $dir/perfctr/cpus
		rmmod nmiprof
		test ! -e $dir/perfctr
	done
	load
	assert_eq files "$(listing /proc/nmiprof/perfctr)" \
		'control cpus info ops page state'
}

test_under_oprofilefs() {
	load
	mount_oprofilefs
	start_counted faults 1000
	other=/dev/oprofile/perfctr/$pid
	listing /dev/oprofile/perfctr | grep -qw $pid
	assert_eq "a user's listing" "$(as_user ls /dev/oprofile/perfctr)" ''
	assert_eq files "$(listing $other)" "$FILES task"
	assert_eq threads "$(listing $other/task)" $pid
	test ! -e $other/task/1
	test ! -e /dev/oprofile/perfctr/0$pid
	echo task-clock >$other/task/$pid/control
	assert_grep ^task-clock /proc/$pid/task/$pid/perfctr/state
	echo page-faults >$other/control
	finish_counted
	assert_between faults "$(count page-faults state)" 1000 1020
	test ! -e $other
}

test_software_events() {
	load
	start_counted naps 100
	echo context-switches,task-clock tsc >$dir/control
	echo context-switches page-faults >/proc/nmiprof/perfctr/control
	finish_counted
	assert_eq rows "$(wc -l <state)" 3
	assert_between switches "$(count context-switches state)" 100 150
	assert_near 'task-clock over tsc' \
		"$(calc "$(count task-clock state) / $(count tsc state) * \
			$(field tsc_khz /proc/nmiprof/perfctr/info) / $M")" 1 0.2
	counted faults 5000
	cp /proc/nmiprof/perfctr/state machine
	assert_between switches "$(count context-switches machine)" 200 5000
	assert_between faults "$(count page-faults machine)" 5000 7000
}

test_only_cycles_fall_back_to_the_tsc() {
	load
	dir=/proc/$me/perfctr
	echo cycles >$dir/control
	echo stop >$dir/ops
	assert_eq cycles "$(field cycles $dir/state)" "$(field tsc $dir/state) tsc"
	for event in instructions cache-misses cycles:u; do
		refuses 'No such device|not supported' 'no PMU' $event $dir
	done
}

test_bad_writes_change_nothing() {
	load
	dir=/proc/$me/perfctr
	refuses 'No data' 'no set' stop $dir ops
	printf 'task-clock\r\n\r\npage-faults' >$dir/control
	refuses Invalid "unknown event 'bogus'" 'tsc bogus' $dir
	refuses Invalid 'no event' '' $dir
	refuses Invalid "unknown option 'colour'" 'tsc colour=red' $dir
	refuses Invalid 'inherit= takes 0 or 1' 'tsc inherit=2' $dir
	refuses Invalid 'cannot tell user from kernel' page-faults:u $dir
	refuses Invalid 'takes no period' tsc/1000 $dir
	refuses Invalid 'need each other' cycles/1000 $dir
	refuses Invalid 'for one thread' 'cycles/1000 signal=10' $dir
	refuses Invalid 'for the machine' 'tsc cpus=0' $dir
	refuses Invalid 'not a list of CPUs' 'tsc cpus=9999' /proc/nmiprof/perfctr
	refuses Invalid 'no code at offset' 'tsc function=/tmp:0' $dir
	refuses Invalid "not 'tsc'" tsc $dir ops
	refuses exists 'set already' 'tsc exclusive' $dir
	refuses 'No space' 'at most 24' "$(yes tsc | head -n 25 | xargs)" $dir
	assert_fails 'too long' dd if=/dev/zero of=$dir/control bs=1M count=1
	assert_fails 'Permission denied' put tsc $dir/state
	assert_eq rows "$(cut -d ' ' -f 1 $dir/state | xargs)" \
		'task-clock page-faults tsc'
	assert_eq state "$(field state $dir/info)" running
}

test_private_set_ends_on_close() {
	load
	dir=/proc/$me/perfctr
	exec 3<>$dir/control
	echo private page-faults >&3
	assert_eq 'the shared set' "$(cat $dir/state)" ''
	counted faults 1000
	echo stop >&3
	cat <&3 >own
	assert_between faults "$(count page-faults own)" 1000 1500
	exec 3<&-
	scheduler_is_unhooked
}

test_reused_pid() {
	kernel_has CHECKPOINT_RESTORE || skip "this kernel has no ns_last_pid"
	load
	mount_oprofilefs
	start_counted faults 1000
	old=$pid
	echo page-faults >$dir/control
	exec 3<$dir/state 4>$dir/control 5</dev/oprofile/perfctr/$pid
	finish_counted

	echo $((old - 1)) >/proc/sys/kernel/ns_last_pid
	sleep 100 &
	assert_eq 'the new pid' $! $old
	assert_eq 'its counts' "$(cat $dir/state /dev/oprofile/perfctr/$pid/state)" ''
	assert_fails 'No such process' eval 'echo tsc >&4'
	echo tsc >/dev/oprofile/perfctr/$pid/control
	assert_eq 'its rows' "$(cut -d ' ' -f 1 $dir/state)" tsc
	cmp state - <&3
}

test_pid_namespace() {
	load
	mount_oprofilefs
	echo task-clock >/proc/1/task/1/perfctr/control
	exec 3</dev/oprofile/perfctr/1
	unshare --pid --fork --mount-proc sh -ec '
		cat /proc/1/task/1/perfctr/state >inherited
		cat /dev/oprofile/perfctr/1/task/1/state >>inherited
		echo page-faults >/proc/1/perfctr/control
		counted faults 1000
		cat /dev/oprofile/perfctr/1/state >state'
	assert_eq "the inner init's counts" "$(cat inherited)" ''
	assert_between faults "$(count page-faults state)" 1000 1500
	assert_eq "the outer init's counts" "$(cat /proc/1/perfctr/state)" ''
}

test_hidepid() {
	load allow_users=1
	mkdir hidden
	mount -t proc -o hidepid=2 proc hidden
	trap 'umount hidden' EXIT
	chmod 755 .
	assert_fails 'No such file' as_user ls hidden/1/perfctr
	as_user sh -c 'echo tsc >hidden/$$/perfctr/control'
}

test_users_get_nothing_by_default() {
	load
	for file in control info page state; do
		assert_fails 'Permission denied' as_user cat /proc/self/perfctr/$file
		assert_fails 'Permission denied' as_user cat /proc/nmiprof/perfctr/$file
	done
	assert_fails 'Permission denied' as_user sh -c 'echo stop >/proc/$$/perfctr/ops'
	assert_fails 'Permission denied' as_user unshare -r cat /proc/self/perfctr/state
	assert_fails 'CAP_PERFMON.*allow_users' as_user opctl count true
}

test_users_get_only_their_own_tasks() {
	load allow_users=1
	mount_oprofilefs
	echo task-clock >/proc/1/perfctr/control
	for dir in /proc/1/perfctr /dev/oprofile/perfctr/1 /proc/2/perfctr \
		/proc/nmiprof/perfctr; do
		assert_fails 'Permission denied' as_user cat $dir/state
		assert_fails 'Permission denied' as_user sh -c "echo tsc >$dir/control"
		assert_fails 'Permission denied' as_user sh -c "echo stop >$dir/ops"
	done
	assert_fails 'could ptrace' as_user opctl count -p 1 true
	assert_fails CAP_SYS_ADMIN as_user opctl count --function main counted loop 1
	assert_fails CAP_PERFMON as_user opctl count --sort pid true
	assert_eq "root's set" "$(field state /proc/1/perfctr/info)" running

	# It is the opener who counts, not the writer.
	as_user sh -c 'echo tsc >&3' 3>/proc/1/perfctr/control
	assert_grep ^tsc /proc/1/perfctr/state

	# A set-uid child from before the attach is left out.
	chmod 777 .
	cp "$(which counted)" setuid
	chmod 4755 setuid
	mkfifo -m 666 fifo
	as_user sh -ec './setuid -w fifo loop 1 &
		until [ -e ready ]; do sleep 0.1; done
		echo tsc >/proc/$$/perfctr/control
		while read -r line; do echo "$line"; done </proc/$$/perfctr/info >info'
	assert_eq tasks "$(field tasks info)" 1
}

test_rmmod_waits_for_files_and_mappings() {
	load
	for dir in /proc/$me/perfctr /proc/nmiprof/perfctr; do
		echo context-switches >$dir/control
		exec 3<$dir/state
		assert_fails 'temporarily unavailable' rmmod nmiprof
		exec 3<&-

		rm -f ready
		perfctr_user map $dir/page &
		wait_for test -e ready
		assert_fails 'temporarily unavailable' rmmod nmiprof
		kill $!
		wait $! || true
	done
	(cd /proc/$me/perfctr && ! rmmod nmiprof)
	rmmod nmiprof
}

test_limits() {
	load allow_users=1
	assert_fails 'Disk quota|16 MiB' \
		sh -c 'ulimit -n 8192; as_user perfctr_user hoard'
	as_user opctl count true >out

	share=$(($(field max_tasks /proc/nmiprof/perfctr/info) / 4))
	echo $((2 * share)) >/proc/sys/kernel/threads-max
	ulimit -u $((2 * share))
	as_user opctl count -e tsc perfctr_user crowd $((share + 9)) >out 2>err ||
		fail "$(cat err)"
	assert_grep 'lack 10 of the tasks' err

	command=true
	for _ in $(seq 17); do
		command="opctl count -e tsc $command"
	done
	assert_fails 'too many sets count one task' $command
}

kilobytes_held() {
	awk '/^(SUnreclaim|Percpu|VmallocUsed):/ { sum += $2 } END { print sum }' \
		/proc/meminfo
}

# Each set takes over a kilobyte, so a leak would be ten megabytes.
memory_is_back() {
	[ "$(kilobytes_held)" -lt $(($1 + 500)) ]
}

test_10000_processes_leave_no_memory() {
	[ "$smp" = 1 ] || skip "it has a guest of its own, where it is quicker"
	! kernel_has KASAN || skip "KASAN holds freed memory back"
	load
	perfctr_user processes 1000
	wait_for scheduler_is_unhooked
	sleep 1
	before=$(kilobytes_held)
	perfctr_user processes 10000
	wait_for scheduler_is_unhooked
	wait_for memory_is_back "$before"
	assert_eq references "$(cat /sys/module/nmiprof/refcnt)" 0
}

test_unload_in_a_storm() {
	for _ in 1 2; do
		while :; do
			ls /proc/self/ || true
			sh -c 'echo cs >/proc/$$/perfctr/control; exec true' || true
		done >/dev/null 2>&1 &
	done
	for _ in 1 2; do
		load
		echo page-faults cpu-migrations by=thread >/proc/$me/perfctr/control
		sleep 1
		assert_grep '^task [0-9]+ .* ls$' /proc/$me/perfctr/state
		wait_for rmmod nmiprof
	done
}
