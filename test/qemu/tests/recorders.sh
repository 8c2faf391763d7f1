# SPDX-License-Identifier: GPL-2.0
# Many recorders at once, each with its own settings and accounts.
# machine: kernel=6.12 smp=2 icount=3
# machine: kernel=6.12 pmu=intel smp=2 parallel append=nmi_watchdog=0
# machine: kernel=6.12 smp=2 parallel slow
# machine: kernel=6.1 pmu=amd-v2 smp=2 icount=3 append=nmi_watchdog=0 slow
# machine: kernel=6.12 pmu=intel icount=3 cases=test_counters_run_out
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

is_settled() {
	[ "$(recorder "$1" taken)" -eq \
		$(($(recorder "$1" stored) + $(recorder "$1" lost))) ]
}

# finish_and_account PID FILE: its targets have gone, so its totals are final
finish_and_account() {
	wait_for is_settled "$1"
	stored=$(recorder "$1" stored)
	kill -TERM "$1"
	wait "$1"
	report -i "$2"
	assert_eq "samples in $2" "$(samples)" "$stored"
}

test_sixteen_beside_the_histogram_and_the_counters() {
	insmod /nmiprof.ko
	mkdir -p /sys/fs/cgroup/many
	for i in $(seq 16); do
		stacks=
		[ $((i % 8)) -ne 0 ] || stacks=-g
		opctl record -q $stacks -G /many -F $((20 * i)) -o "$i" &
		echo $! >"$i.pid"
		# Count first, or the recorders would take every counter.
		[ "$i" -ne 1 ] || [ "$pmu" = none ] ||
			echo instructions >/proc/$$/perfctr/control
	done
	wait_for are_recording 16
	before=$(field samples /proc/nmiprof/status)
	(in_cgroup /many thirds 600)
	opctl top -n 1 -d 0.2 >screen
	assert_grep 'samples in' screen

	for i in $(seq 16); do
		finish_and_account "$(cat "$i.pid")" "$i"
		assert_sampled "thirds in $i" thirds
		rates_hold || continue
		assert_between "samples at $((20 * i)) Hz" "$(samples thirds)" \
			$((9 * i - 3)) $((14 * i + 3))
	done
	[ "$(field samples /proc/nmiprof/status)" -gt "$before" ] ||
		fail "the histogram stood still"
	[ "$pmu" = none ] || assert_grep '[1-9][0-9]{6}' /proc/$$/perfctr/state
}

# taken_and_kept PID
taken_and_kept() {
	awk -v pid="$1" '$1 == pid { print $6, $6 - $8 }' /proc/nmiprof/recorders
}

# It takes samples, and keeps none.  The rate limit alone would leave it some.
is_full() {
	before=$(taken_and_kept "$1")
	sleep 0.2
	after=$(taken_and_kept "$1")
	[ "${after% *}" -gt "${before% *}" ] && [ "${after#* }" -eq "${before#* }" ]
}

test_a_stalled_one_costs_the_others_nothing() {
	load
	mkdir -p /sys/fs/cgroup/many
	opctl record -q -G /many -F 2000 --call-graph fp --buffer-size 8192 \
		--cpu-buffer-size 1024 -o stalled &
	stalled=$!
	opctl record -q -G /many -o brisk &
	brisk=$!
	wait_for are_recording 2
	kill -STOP $stalled
	in_cgroup /many thirds 100000 &
	wait_for is_full $stalled
	wait_for has_taken $brisk 500
	kill $!
	wait $! || true

	finish_and_account $brisk brisk
	opctl report -i brisk >heading
	assert_no_grep 'was full|fell behind' heading
	kill -CONT $stalled
	finish_and_account $stalled stalled
	opctl report -i stalled >heading
	assert_grep '^Lost: +[0-9]+ samples: .*(was full|fell behind)' heading
}

has_started_or_ended() {
	[ "$(recorder "$1" state)" = running ] || ! kill -0 "$1"
}

test_counters_run_out() {
	[ "$pmu" != none ] || skip "there are no counters"
	load
	for i in $(seq 12); do
		opctl record -q -a -F 20 -o "$i" &
		wait_for has_started_or_ended $!
		[ "$(recorder $! source)" != timer ] || break
		holder=$!
	done
	opctl record -o clock thirds 100
	opctl report -i clock >heading
	assert_grep "^Source: +timer .*opctl\[$holder\]" heading
	assert_grep '^Event: +cpu-clock' heading
	assert_fails "opctl\[$holder\]" opctl record -e branches true
	[ "$(cat /proc/sys/kernel/nmi_watchdog)" = 0 ] ||
		assert_grep 'NMI watchdog' .stderr
}

test_beside_oprofile() {
	load
	opctl record -q -a -o first &
	first=$!
	wait_for are_recording 1
	cat $OP/stream >captured &
	wait_for grep -q ' cat$' /proc/nmiprof/recorders
	echo 1 >$OP/enable
	thirds 100
	echo 0 >$OP/enable
	wait $!
	assert_eq "the other recorder" "$(recorder $first state)" running
	opctl import -o imported captured
	report -i imported
	assert_sampled "thirds in the capture" thirds
}

charged_kib() {
	echo $(($(field slab_unreclaimable /sys/fs/cgroup/charged/memory.stat) >> 10))
}

# The kernel brings the figure up to date every two seconds.
has_been_charged() {
	[ "$(charged_kib)" -ge "$1" ]
}

# Each name of the program is a cookie, with a path of over 2 KiB.
test_names_are_charged_to_the_recorder() {
	kernel_has MEMCG || skip "this kernel has no memory cgroups"
	insmod /nmiprof.ko profile=off
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	deep=$(for _ in $(seq 12); do printf '%0200d/' 0; done)
	mkdir -p "$deep"
	cp "$(which thirds)" program
	(in_cgroup /charged opctl record -q -a) &
	wait_for are_recording 1
	sleep 3
	before=$(charged_kib)
	for n in $(seq 60); do
		ln program "$deep$n"
		"$deep$n" 5
	done
	wait_for has_been_charged $((before + 160))
}
