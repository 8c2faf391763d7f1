# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2086,SC2154 # the helpers set variables, to numbers
# opctl count, opctl events and perfex.
#
# machine: kernel=6.12 pmu=intel smp=2 icount=0 append=nmi_watchdog=0
# machine: kernel=6.1 pmu=amd smp=2 icount=0 slow
# machine: kernel=6.12 pmu=mute icount=0 append=nmi_watchdog=0 cases=test_without_counters
# files: test/qemu/guest/perfctr.sh

# shellcheck source=../guest/perfctr.sh
. "$SRC/test/qemu/guest/perfctr.sh"

TAB=$(printf '\t')

load() {
	insmod /nmiprof.ko profile=off
}

# instructions OPTION... COMMAND...: leaves TSV in the file "out"
instructions() {
	opctl count --tsv -e instructions:u "$@" >out
}

# column N ROW FILE
column() {
	sed -n "$2p" "$3" | cut -f "$1"
}

test_command() {
	load
	opctl count --tsv -e instructions:u,instructions:k -e instructions \
		counted family 100 >out
	assert_grep "^[0-9]+${TAB}instructions:u${TAB}100.00$" out
	assert_count user "$(tsv_count instructions:u out)" $((500 * M))
	assert_count 'both modes' "$(tsv_count instructions out)" \
		$(($(tsv_count instructions:u out) + $(tsv_count instructions:k out)))
	assert_between kernel "$(tsv_count instructions:k out)" 100000 $((50 * M))
}

test_default_events_and_derived_figures() {
	load
	opctl count counted loop 500 >out 2>err
	assert_grep ' instructions +# 1\.00 instructions a cycle$' out
	if ! any_figures; then
		assert_grep '^Counts for counted, over 0\.5[0-9]+ s:$' out
		assert_grep ' task-clock +# (0\.9.|1\.00) CPUs' out
		assert_grep ' cycles +# 1\.00 GHz$' out
		assert_grep ' branches +# 1\.[0-2]. ?% of instructions$' out
	fi
	assert_no_grep branch-misses out
	# The emulated Intel lacks the event, and on AMD it does not fit.
	[ "$pmu" = intel ] ||
		assert_grep 'leaving out branch-misses: only 3 of these 4' err
}

test_stat_takes_the_options_of_perf() {
	load
	opctl stat -d echo hello >out 2>err
	assert_eq output "$(cat out)" hello
	assert_grep '[0-9]+  instructions ' err
	for event in L1-dcache-loads L1-dcache-load-misses LLC-loads LLC-load-misses; do
		assert_grep "[0-9]  $event|(cannot count.*|leaving out) $event" err
	done

	opctl stat -x, -B -e '{cpu-clock,instructions:u}' counted family 10 2>out
	assert_grep '^[0-9]+\.[0-9]{2},msec,cpu-clock,,100.00,,$' out
	assert_near family "$(sed -n 's/,,instructions:u,,100.00,,$//p' out)" $((50 * M)) $M
	instructions --no-inherit sh -c 'counted loop 50; true'
	assert_between "the shell alone" "$(tsv_count instructions:u out)" 1000 $M

	set -- taskset -c 1 counted loop 50
	instructions -C 1 "$@"
	assert_near "its CPU" "$(tsv_count instructions:u out)" $((50 * M)) $M
	instructions -C 0 "$@"
	assert_between "the other CPU" "$(tsv_count instructions:u out)" 0 $M
	opctl stat -x, -a -A -e instructions:u "$@" 2>out
	assert_near "by CPU" "$(grep ^CPU1, out | cut -d , -f 2)" $((50 * M)) $M

	start_counted loop 50
	instructions -t $pid &
	counter=$!
	sleep 2
	go
	wait $counter
	assert_near thread "$(tsv_count instructions:u out)" $((50 * M)) $M

	opctl list --tsv sw >out
	assert_eq "kinds in perf's sw" "$(cut -f 2 out | uniq)" software
	opctl list 'instr*s' >out
	assert_grep '^  instructions ' out
}

test_status_and_output() {
	load
	status=0
	opctl count -o counts -e tsc sh -c 'echo hello; exit 7' >out || status=$?
	assert_eq status $status 7
	assert_eq output "$(cat out)" hello
	assert_grep '[0-9]+  tsc$' counts
	assert_fails 'command not found' opctl count -o counts no-such-program
	assert_grep tsc counts
	assert_fails 'No space' opctl count -o /dev/full -e tsc true
}

test_refusals_come_before_the_command() {
	load
	assert_fails "unknown event 'bogus'" opctl count -e bogus touch ran
	assert_fails 'its group do not fit' \
		opctl count -e '{r1,r2,r3,r4,r5,r6,r7,r8}' touch ran
	assert_fails 'no task 99999' opctl count -p 99999 touch ran
	assert_fails 'no function nowhere' opctl count --function nowhere touch ran
	test ! -e ran
}

test_an_event_with_no_counter_is_an_error() {
	! watchdog_is_on || skip "on the perf source the set is refused instead"
	load
	echo r1 r2 r3 r4 >/proc/nmiprof/perfctr/control
	assert_fails 'branches was not counted' opctl count --tsv -e branches true
	assert_eq row "$(cat .stdout)" "-${TAB}branches${TAB}0.00"
}

test_running_process() {
	load
	start_counted family 100
	instructions -p $pid,$pid &
	counter=$!
	sleep 2
	go
	wait $counter
	assert_count instructions "$(tsv_count instructions:u out)" $((500 * M))
}

test_interrupt_prints_the_counts() {
	load
	opctl count --tsv -a -e instructions:u >out &
	sleep 2
	counted loop 1000
	kill -TERM $!
	wait $!
	assert_count instructions "$(tsv_count instructions:u out)" $((1000 * M))
}

# A shell has its background jobs ignore SIGINT.
test_ignored_signals() {
	load
	(trap '' HUP && exec opctl count --tsv -e tsc sleep 1000 >out) &
	sleep 1
	kill -HUP $!
	sleep 1
	[ ! -s out ] || fail "a hangup ended it under nohup"
	kill -INT $!
	wait_for test -s out
	wait $! || :
}

test_repeats() {
	load
	# Runs of 1, 2 and 3 billion have a mean of 2 and a deviation of 1.
	echo 0 >size
	# shellcheck disable=SC2016
	instructions -r 3 sh -c 'read -r n <size; echo $((n + 1000)) >size
		exec counted loop $((n + 1000))'
	assert_count mean "$(column 1 1 out)" $((2000 * M))
	assert_near spread "$(column 4 1 out)" 50 0.1
	assert_fails 'stopped after run 1 of 5' opctl count -r 5 -e tsc false

	# The second run is cut short, and is no part of the mean.
	# shellcheck disable=SC2016
	instructions -r 3 sh -c '[ ! -e ran ] || { kill $PPID; exec sleep 10; }
		: >ran; exec counted loop 1000' || :
	assert_count "the whole run" "$(column 1 1 out)" $((1000 * M))
}

test_intervals() {
	load
	instructions -I 100 counted loop 550
	any_figures || assert_eq intervals "$(wc -l <out)" 6
	assert_near 'the third' "$(column 1 3 out)" $((100 * M)) $((10 * M))
	assert_near 'its end' "$(column 4 3 out)" 0.3 0.02
	assert_count sum "$(awk '{ sum += $1 } END { print sum }' out)" $((550 * M))
}

test_ranking() {
	load
	mkdir -p /sys/fs/cgroup/service
	cp "$(which counted)" "odd${TAB}na me"
	cat >load.sh <<-EOF
		taskset 1 counted loop 400
		taskset 1 counted loop 300
		echo 0 >/sys/fs/cgroup/service/cgroup.procs
		exec taskset 2 "./odd${TAB}na me" family 100
	EOF

	instructions -a --sort pid sh load.sh
	assert_near 'the first process' "$(column 1 1 out)" $((400 * M)) $M
	assert_eq 'its name' "$(column 5 1 out)" counted
	instructions -a --sort comm sh load.sh
	assert_near 'the first name' "$(column 1 1 out)" $((700 * M)) $((2 * M))
	assert_near 'the second name' "$(column 1 2 out)" $((500 * M)) $((2 * M))
	assert_eq 'the second name' "$(column 4 2 out)" 'odd\tna me'
	instructions -a --sort cgroup sh load.sh
	assert_eq cgroups "$(cut -f 4 out | head -n 2 | xargs)" '/ /service'
	assert_near service "$(column 1 2 out)" $((500 * M)) $((2 * M))
	instructions --sort cpu sh load.sh
	assert_eq CPUs "$(cut -f 4 out | xargs)" '0 1'
	assert_near 'CPU 1' "$(column 1 2 out)" $((500 * M)) $((2 * M))
	instructions --sort tid counted family 100
	assert_eq threads "$(wc -l <out)" 5

	opctl count -a --sort comm -e instructions:u,context-switches sh load.sh >out
	assert_grep '^ +58\...% +70[01][0-9]{6} +[0-9]+  counted$' out
}

# A thread is reaped before it leaves its CPU, and these end in their first turn.
test_ranking_keeps_a_last_turn() {
	load
	instructions -a --sort comm counted family 1
	assert_eq name "$(column 4 1 out)" counted
	assert_near 'five tasks' "$(column 1 1 out)" $((5 * M)) $((M / 2))
}

test_function() {
	load
	instructions --function counted_function counted calls 100
	assert_count inside "$(tsv_count instructions:u out)" $((100 * M))
	instructions counted calls 100
	assert_count 'in all' "$(tsv_count instructions:u out)" $((200 * M))

	start_counted calls 100
	opctl count -e instructions:u --function counted_function -p $pid >out &
	sleep 2
	counted calls 50
	go
	wait $!
	assert_grep '^Counts for 10 calls to counted_function in process' out
	assert_count attached "$(awk '/instructions/ { print $1 }' out)" $((100 * M))
}

test_function_in_a_library() {
	load
	libc=$(find /lib* /usr/lib* -name libc.so.6 | head -n 1)
	opctl count -e tsc --function "fork@$libc" perfctr_user processes 3 >out
	assert_grep '^Counts for 3 calls to fork' out
	assert_fails 'several implementations' \
		opctl count --function "strlen@$libc" perfctr_user processes 3
	opctl count -e tsc --function counted_function counted loop 1 >out 2>err
	assert_grep 'never called' err
}

test_without_counters() {
	[ "$pmu" = mute ] || skip "this machine has counters"
	load
	opctl count --tsv -e cycles counted loop 100 >out 2>err
	assert_near cycles "$(tsv_count 'cycles(tsc)' out)" $((100 * M)) $((5 * M))
	assert_grep TSC err
	assert_fails 'cannot count: .*no interrupt came' opctl count -e instructions true
	opctl count true >out
	assert_grep 'cycles\(tsc\) +# from the TSC' out
	assert_no_grep instructions out
	opctl events >out 2>err
	assert_no_grep instructions out
	assert_grep 'no working performance counters' err
}

test_events() {
	load
	opctl events --tsv >out
	assert_grep "^instructions${TAB}generic$TAB" out
	assert_grep "^page-faults${TAB}software$TAB" out
	assert_fails 'no event mentions' opctl events nothing-like-this

	[ "$pmu" = intel ] || return 0
	export LIBPFM_FORCE_PMU=skl
	opctl events inst_retired >out
	assert_grep '^  INST_RETIRED.ANY_P ' out
	opctl count --tsv -e inst_retired.any_p:u,RETIRED_INSNS:u counted loop 100 >out
	assert_count libpfm4 "$(tsv_count inst_retired.any_p:u out)" $((100 * M))
	assert_count OProfile "$(tsv_count RETIRED_INSNS:u out)" $((100 * M))
}

test_perfex() {
	load
	perfex -e 0x004100C0 -e 0100c0@0x40000000 counted loop 100 2>out
	assert_grep "^tsc$TAB{4} {10}1[0-9]{8}$" out
	assert_grep "^event 0x004100C0@0$TAB{2} {10}1000[0-9]{5}$" out
	assert_grep "^event 0x000100C0@0x40000000$TAB {10}1000[0-9]{5}$" out

	status=0
	perfex -d -o out --event=4260032 sh -c 'exit 3' || status=$?
	assert_eq status $status 3
	assert_grep '^event 0x004100C0@0' out
	perfex -e 410048 true 2>out
	assert_grep 'taking 410048 as hex' out
	assert_fails 'killed by signal 9' perfex sh -c 'kill -9 $$'
	assert_no_grep tsc .stderr
	assert_fails 'neither user mode' perfex -e 0xc0 true
	assert_fails 'offcore events are not supported' \
		perfex --nhlm_offcore_rsp_0=0x4033 true

	perfex -i >out
	assert_eq keys "$(cut -f 1 out | xargs)" \
		'PerfCtr Info: abi_version driver_version cpu_type cpu_features cpu_khz tsc_to_cpu_mult cpu_nrctrs cpus cpus_forbidden'
	assert_grep "^cpus$TAB+\[0,1\], total: 2$" out
	perfex -L >out
	assert_grep '^(INST_RETIRED|RETIRED_INSTRUCTIONS):0xC0:0xF:0x0$' out
}

test_library_example() {
	load
	perfctr_example instructions:u >out
	assert_grep '^by_columns = 1048575$' out
	assert_eq counts "$(grep -Ec '^ +[0-9]{6,7}  instructions:u$' out)" 2
}
