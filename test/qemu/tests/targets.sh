# SPDX-License-Identifier: GPL-2.0
# Whom opctl record and opctl top sample.
# machine: kernel=6.12 smp=2 icount=3
# machine: kernel=6.12 pmu=intel smp=2 parallel append=nmi_watchdog=0
# machine: kernel=6.12 smp=2 parallel slow
# machine: kernel=6.1 pmu=amd-v2 smp=2 icount=3 append=nmi_watchdog=0 slow
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

CONTAINER=0123456789ab
SCOPE=/system.slice/docker-$CONTAINER$(printf '%052d' 0).scope

# start NAME [PREFIX]...: a busy process of that name
start() {
	name=$1
	shift
	cp "$(which thirds)" "$name"
	"$@" "./$name" 100000 &
	wait_for grep -qx "$name" /proc/$!/comm
}

# assert_only NAME OPTION...
assert_only() {
	name=$1
	shift
	opctl record -q "$@" sleep 0.4
	report --sort comm
	assert_sampled "$name with $*" "$name"
	assert_eq "others with $*" "$(samples)" "$(samples "$name")"
}

test_user() {
	start wanted as_user
	start other
	assert_only wanted -u user
	assert_only wanted -u 1000
	opctl top -u user -n 1 -d 0.4 --sort comm >screen
	assert_grep wanted screen
	assert_no_grep other screen
	assert_fails "no user 'nobody-at-all'" opctl record -u nobody-at-all true
}

test_cgroup_and_container() {
	start wanted in_cgroup "$SCOPE/inner one"
	start other in_cgroup /system.slice/other.service
	assert_only wanted -G "$SCOPE"
	assert_only wanted --cgroup "/sys/fs/cgroup$SCOPE/inner one"
	assert_fails "no cgroup '/none'" opctl record -G /none true

	opctl record -a sleep 0.4
	report --sort container
	assert_sampled "the container" $CONTAINER
	report --sort cgroup
	assert_sampled "the service" /system.slice/other.service
	report --sort comm --cgroup "$SCOPE"
	assert_sampled "wanted" wanted
	assert_eq "outside the cgroup" "$(samples)" "$(samples wanted)"
}

test_task_that_is_moved_into_the_cgroup() {
	load
	start wanted taskset 2
	wanted=$!
	taskset -p 1 $$
	mkdir -p /sys/fs/cgroup/later
	opctl record -G /later &
	wait_for are_recording 1
	sleep 0.3
	assert_eq "before the move" "$(recorder $! taken)" 0
	echo $wanted >/sys/fs/cgroup/later/cgroup.procs
	wait_for has_taken $! 50
}

test_cpu() {
	start wanted taskset 2
	start other taskset 1
	opctl record -C 1 sleep 0.4
	report --sort cpu
	assert_eq "CPUs" "$(cut -f 3 rows)" 1
	report --sort comm
	assert_sampled wanted wanted
	assert_eq other "$(samples other)" 0
	opctl record --cpu 0 -p $! sleep 0.4
	report --sort comm
	assert_sampled other other
	assert_fails 'not a list of CPUs' opctl record -C 7 true
}

has_two_threads() {
	[ "$(field Threads: "/proc/$1/status")" = 2 ]
}

test_thread() {
	comings remap 100000 &
	process=$!
	wait_for has_two_threads $process
	for task in /proc/"$process"/task/*; do
		[ "${task##*/}" = $process ] || thread=${task##*/}
	done
	for tid in $process $thread; do
		opctl record -t "$tid" sleep 0.4
		report --sort tid
		assert_eq threads "$(cut -f 3 rows)" "$tid"
	done

	opctl record -t "$thread" &
	wait_for are_recording 1
	kill $process
	wait $!
	assert_finished
	assert_fails 'no thread 99999' opctl record -t 99999
}

test_children_that_exist() {
	sh -c 'thirds 100000 & wait' &
	master=$!
	wait_for pidof thirds
	opctl record -p $master sleep 0.3 2>warnings
	assert_grep "process $master has 1 child already.*--descendants" warnings
	report --sort comm
	assert_eq "without --descendants" "$(samples thirds)" 0

	opctl record -p $master --descendants sleep 0.3 2>warnings
	assert_no_grep already warnings
	report --sort comm
	assert_sampled "the child" thirds
}

# interrupts_during OPTION...: those of our source, on CPU 1
interrupts_during() {
	line=NMI:
	[ "$pmu" != none ] || line=LOC:
	# shellcheck disable=SC2016 # for the inner shell
	opctl record -q -F 5000 "$@" sh -c 'field() { grep $0 /proc/interrupts; }
		field; sleep 0.5; field' $line 2>/dev/null |
		awk '{ count = $3 - count } END { print count }'
}

test_others_are_not_interrupted() {
	[ "$pmu" != none ] || rates_hold || skip "the tick's rate is not known"
	taskset -p 1 $$
	start other taskset 2
	start wanted in_cgroup /wanted
	tick=0
	[ "$pmu" != none ] || tick=600
	[ "$(interrupts_during -a)" -gt $((2 * tick)) ] || fail "-a took no samples"
	for target in "" "-p $!" "-t $!" "-G /wanted" "-u user" "-C 0"; do
		# shellcheck disable=SC2086 # an option and its argument
		assert_between "with '$target'" "$(interrupts_during $target)" 0 $tick
	done
}

test_top_hides_idle_cpus() {
	[ "$pmu" = none ] || skip "a counter stands still on an idle CPU"
	opctl top -n 1 -d 0.5 --no-stacks --idle >screen
	assert_grep '_halt$' screen
	opctl top -n 1 -d 0.5 --no-stacks >screen
	assert_no_grep '_halt$' screen
	assert_grep 'CPUs idle [0-9]' screen
}

test_habits_from_perf() {
	opctl record --call-graph dwarf thirds 50
	opctl report >heading
	assert_grep '^Target: +thirds 50' heading
	opctl record --call-graph=fp -e cpu-clock -c 500000 thirds 50
	opctl report >heading
	assert_grep '^Event: +cpu-clock.* 2000 Hz asked' heading
	opctl record --call-graph true
	assert_fails 'dwarf and fp' opctl record --call-graph=lbr true
	assert_fails 'not both' opctl record -c 100000 -F 10 true
}

test_command_lines_only_on_request() {
	start wanted
	opctl record -q -p $! sleep 0.4
	assert_eq "unasked" "$(zcat nmiprof.pb.gz | grep -c 'wanted 100000')" 0
	opctl record -q --command-lines -p $! sleep 0.4
	assert_eq "asked" "$(opctl report --tsv --sort pid | cut -f 5)" "./wanted 100000"
}
