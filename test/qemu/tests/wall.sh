# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl record --wall, against waits that the workload times by itself.
#
# Waiting costs the host nothing at any speed.  The cases that work for seconds
# get a slow guest, and mostly a low rate so that the recorder does not fill it.
# machine: kernel=6.12 icount=0 cases=test_short_waits,test_a_deadlock_from_before,test_uninterruptible_sleep,test_a_hang_in_exit,test_a_killed_recorder,test_a_killed_thread,test_many_sleepers,test_the_whole_machine,test_nothing_is_disturbed,test_the_lock_convoy
# machine: kernel=6.12 icount=4 cases=test_long_waits,test_overload,test_lifetimes,test_a_spike
# machine: kernel=6.1 icount=0 smp=2 cases=test_a_deadlock_from_before,test_uninterruptible_sleep,test_a_hang_in_exit
# machine: kernel=6.1 icount=0 smp=2 slow
# modules: null_blk
# files: test/qemu/guest/record.sh

# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

# slow_disk MICROSECONDS: /dev/slow takes so long to answer
slow_disk() {
	disk=/sys/kernel/config/nullb/slow
	[ -d "${disk%/*}" ] || mount -t configfs none /sys/kernel/config
	[ ! -d $disk ] || rmdir $disk
	mkdir $disk
	echo 2 >$disk/irqmode
	echo $(($1 * 1000)) >$disk/completion_nsec
	echo 1 >$disk/power
}

# start_waiter MODE [NUMBER]...: sets $waiter, once it says that it is ready
start_waiter() {
	waiter "$@" >said &
	waiter=$!
	wait_for grep -q ready said
}

# stacks [OPTION]...: leaves folded stacks in the file "folded"
stacks() {
	opctl export --format=folded "$@" >folded
	awk '{ print $NF, $0 }' folded | sort -rn | sed -n 1,8p
}

# in_stacks EXTENDED-REGEX: the samples of those folded stacks
in_stacks() {
	grep -E -e "$1" folded | awk '{ sum += $NF } END { print sum + 0 }'
}

# shellcheck disable=SC2120 # with no options, the default recording
recorded_ms() {
	opctl report "$@" 2>/dev/null | awk '$1 == "Time:" { print $2 * 1000 }'
}

assert_nothing_lost() {
	opctl report >heading
	assert_grep '^Lost: +none' heading
}

# assert_shares MICROSECONDS ROUNDS HZ
assert_shares() {
	slow_disk "$1"
	opctl record --wall -F "$3" waiter shares "$1" "$2" >timed
	stacks --comm waiter
	all=$(in_stacks ';in_')
	while read -r function percent; do
		got=$(calc "100 * $(in_stacks ";${function}[; ]") / $all")
		echo "$function: $got%, timed $percent%"
		assert_between "$function, as timed" "$percent" 5 40
		assert_near "$function" "$got" "$percent" 3
	done <timed
	assert_eq kinds "$(wc -l <timed)" 5
	assert_between "samples in them" "$all" "$(calc "0.97 * $(in_stacks .)")" "$(in_stacks .)"
	assert_nothing_lost
}

# Each wait must have whole stacks, from main() to the kernel's own cause.
assert_blocked_in_the_right_places() {
	stacks --comm waiter --state blocked
	blocked=$(in_stacks ';in_')
	total=0
	for path in 'in_sleep;.*nanosleep' 'in_pipe;.*;(anon_)?pipe_read' \
		'in_lock;.*futex_wait' 'in_disk;.*;blkdev_read_iter'; do
		found=$(in_stacks "^waiter;_start;.*;main;shares;$path")
		assert_between "$path" "$found" $((blocked / 10)) $((blocked / 2))
		total=$((total + found))
	done
	assert_between "blocked there" $total $((blocked * 99 / 100)) "$blocked"
}

test_long_waits() {
	assert_shares 2000000 1 200
	assert_blocked_in_the_right_places
	assert_near blocked "$blocked" 1600 16
}

test_short_waits() {
	assert_shares 20 2000 10000
	assert_blocked_in_the_right_places
}

# shellcheck disable=SC2154 # the harness sets it
test_overload() {
	# The recorder is a rival too, until it has read the program's files.
	opctl record --wall -F 200 sh -c \
		"waiter overload 1 1; sleep 3; waiter overload $((4 * smp)) 1500"
	report --comm rival --sort state
	cat rows
	assert_near runnable "$(share runnable)" 75 3
	assert_near running "$(share running)" 25 3
	stacks --comm rival --state runnable
	assert_between "runnable in its loop" "$(in_stacks ';compete;')" \
		$(($(samples runnable) * 97 / 100)) "$(samples runnable)"
}

test_lifetimes() {
	opctl record --wall waiter lives >lived
	report --sort comm
	assert_eq threads "$(wc -l <lived)" 6
	while read -r name ms; do
		echo "$name: $(samples "$name") samples in $ms ms"
		assert_near "$name" "$(samples "$name")" "$ms" $((ms / 50))
	done <lived
	assert_nothing_lost
}

# assert_deadlock MILLISECONDS: both threads waited for so long
assert_deadlock() {
	stacks --state blocked
	for function in first_then_second second_then_first; do
		assert_near $function \
			"$(in_stacks ";$function;.*;futex_wait")" "$1" "$2"
	done
}

test_a_deadlock_from_before() {
	start_waiter deadlock
	opctl record --wall -p $waiter sleep 3
	assert_deadlock "$(recorded_ms)" 30
	opctl report >heading
	assert_no_grep 'cut' heading

	# Too short a time for any sweep but the last.
	opctl record --wall -p $waiter sleep 0.1
	assert_deadlock "$(recorded_ms)" 10
}

is_in_state() {
	[ "$(cut -d ' ' -f 3 "/proc/$1/stat")" = "$2" ]
}

test_uninterruptible_sleep() {
	[ -d /sys/kernel/config ] || skip "this kernel has no configfs, for a slow disk"
	load
	slow_disk 4900000
	waiter read-disk &
	wait_for is_in_state $! D
	opctl record --wall -p $! sleep 1
	is_in_state $! D || any_figures || fail "it woke"
	stacks --state blocked
	assert_near "on the disk" "$(in_stacks ';main;read_disk;in_disk;.*;blkdev_read_iter;')" \
		"$(recorded_ms)" 20
	wait $!
}

test_a_hang_in_exit() {
	opctl record --wall waiter stuck-in-exit
	stacks --comm leaver
	assert_near exiting "$(in_stacks ';do_exit;.*zap_pid_ns_processes')" 2000 40
}

test_a_killed_recorder() {
	load
	start_waiter deadlock
	opctl record --wall -p $waiter &
	wait_for are_recording 1
	sleep 6
	kill -KILL $!
	wait $! || true
	assert_deadlock 5100 1000
	opctl report >heading
	assert_grep unfinished heading
	wait_for are_recording 0
}

test_a_killed_thread() {
	load
	start_waiter deadlock
	opctl record --wall -p $waiter &
	wait_for are_recording 1
	began=$(cut -d ' ' -f 1 /proc/uptime)
	sleep 2.1
	lived=$(calc "1000 * ($(cut -d ' ' -f 1 /proc/uptime) - $began)")
	kill -KILL $waiter
	wait $!
	assert_deadlock "$(calc "$lived + 50")" 100
}

# More than one sweep takes, and than their ring holds.
test_many_sleepers() {
	start_waiter sleepers 300
	opctl record --wall --cpu-buffer-size 1 -p $waiter sleep 2
	ms=$(recorded_ms)
	report --sort tid
	assert_eq threads "$(wc -l <rows)" 300
	assert_near most "$(head -n 1 rows | cut -f 1)" "$ms" "$(calc "$ms / 50")"
	assert_near least "$(tail -n 1 rows | cut -f 1)" "$ms" "$(calc "$ms / 50")"
	stacks
	assert_eq "with whole stacks" "$(in_stacks ';sleep_for_ever;|;main;sleepers;')" "$(in_stacks .)"
}

test_the_whole_machine() {
	slow_disk 500000
	start_waiter sleepers 50
	sleep 100 &
	kill -STOP $!
	opctl record --wall -a sh -c 'waiter read-disk; waiter overload 2 100'
	stacks
	assert_near "on the disk" "$(in_stacks ';in_disk;')" 500 25
	assert_near rivals "$(in_stacks '^rival;')" 200 30
	assert_eq "idle sleepers" "$(in_stacks 'sleep_for_ever|^sleep;|^swapper')" 0
	assert_between "all the rest" \
		$(($(in_stacks .) - $(in_stacks '^(waiter|rival|opctl)'))) 0 500
	opctl report >heading
	assert_grep 'sleeps of kernel threads.*100 ms.*--idle' heading

	opctl record --wall -a --idle sleep 1
	stacks
	assert_near "with --idle" "$(in_stacks ';sleep_for_ever;')" \
		"$(calc "49 * $(recorded_ms)")" 1000
	assert_near kthreadd "$(in_stacks '^kthreadd;')" "$(recorded_ms)" 20
	opctl report >heading
	assert_no_grep --idle heading
}

test_nothing_is_disturbed() {
	assert_eq "sleeps, unrecorded" "$(waiter undisturbed)" 20
	opctl record --wall waiter undisturbed >slept
	assert_eq sleeps "$(cat slept)" 20
	stacks --state blocked
	assert_near epoll_wait "$(in_stacks ';epoll_wait;')" 2710 54
}

test_a_spike() {
	opctl record --wall -F 200 waiter spike
	for stretch in 0,4.85:0 4.85,5.85:100 5.85,13:0; do
		stacks --time "${stretch%:*}"
		assert_near "spike in ${stretch%:*}" "$(in_stacks ';in_spike')" "${stretch#*:}" 4
	done
}

# As Documentation/examples/README.rst does it.
test_the_lock_convoy() {
	opctl record -o plain lock_convoy >before
	opctl report -i plain >advice 2>&1
	assert_grep --wall advice

	opctl record --wall -o before.pb.gz lock_convoy >before
	opctl record --wall -o after.pb.gz lock_convoy-fixed >after
	cmp before after
	# One thread at a time fetches, and any others that are left wait for it.
	stacks -i before.pb.gz
	ms=$(recorded_ms -i before.pb.gz)
	assert_near fetching "$(in_stacks ';fetch;')" "$ms" "$(calc "$ms * 0.03")"
	assert_near "waiting for the lock" "$(in_stacks ';look_up;.*futex_wait')" \
		$(($(in_stacks ';serve;') - $(in_stacks ';fetch;'))) 100
	stacks -i after.pb.gz
	assert_between "fetching" \
		"$(calc "100 * $(in_stacks ';fetch;') / $(in_stacks ';serve;')")" 95 100
}
