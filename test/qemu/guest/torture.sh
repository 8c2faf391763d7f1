# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC3028 # busybox has RANDOM
# Everything at once.  Each actor does one random thing a call, and any of its
# steps may be refused, since the others pull the module from under it.  What
# must hold is that the kernel reports nothing, that the samples add up, and
# that each actor got some work done.

# shellcheck source=histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

ACTORS='loader hotplug histogram recorders reader counter storm holder competitor
	visitor'

# The run goes on until each of these has a count, and fails if one never does.
WORK='unloads hotplugs histogram-samples bytes-read read-samples
	flat-samples stack-samples wall-samples user-samples
	recorders-at-once roots-recorders-killed users-recorders-killed
	machine-counts command-faults storms processes-counted held-files perf-runs
	other-modules'

# pick WORD...: sets $picked.  A subshell would not advance the generator.
pick() {
	shift $((RANDOM % $#))
	picked=$1
}

nap() {
	sleep "$((RANDOM % ${1:-1})).$((RANDOM % 10))"
}

# did WORK [COUNT [KIND]]
did() {
	[ "${2-1}" -gt 0 ] && echo "$1 ${2-1} ${3-}" >>"$worked"
}

has_done() {
	grep -q "^$1 " "$worked"
}

# killed_after SECONDS WORK COMMAND...: later, until a slow host has done it once
killed_after() {
	_seconds=$1
	has_done "$2" || _seconds=$((_seconds + 120))
	shift 2
	timeout -s KILL "$_seconds" "$@"
}

# total COLUMN FILE
total() {
	awk -v column="$1" '{ n += $column } END { printf "%.0f", n }' "$2"
}

# check COMMAND...: an assertion whose failure fails the run
check() {
	("$@") 2>>"$violations"
}

pick_sampling() {
	pick auto auto pmu perf nmi timer
	source=$picked
	pick cycles cycles cycles cycles:u cycles:k instructions branches
	event=$picked
	pick 20 100 300 1000
	hz=$picked
}

# The others start nothing new while "unloading" exists, or it would never work.
act_loader() {
	pick profile=off profile=6 'profile=8 timer=1'
	# shellcheck disable=SC2086 # several parameters
	insmod /nmiprof.ko hz=100 allow_users=1 $picked ||
		insmod /nmiprof.ko profile=off allow_users=1
	mount_oprofilefs
	sleep $((life / 2 + RANDOM % life))
	: >unloading
	until rmmod nmiprof || [ ! -e /proc/nmiprof ]; do
		umount /dev/oprofile
		[ ! -e over ] || return 0
		sleep 0.1
	done
	rm unloading
	did unloads
}

act_hotplug() {
	file=/sys/devices/system/cpu/cpu$((1 + RANDOM % (${smp?} - 1)))/online
	echo 0 >"$file" && nap && echo 1 >"$file" && did hotplugs
	nap 2
}

act_histogram() {
	pick_sampling
	pick reset shift=5 shift=9 cpus=0 "cpus=0-$((smp - 1))" period=256 start
	control source="$source" event="$event" hz="$hz" "$picked" start ||
		return 0
	nap 2
	cat /proc/profile $TOP /proc/nmiprof/events >/dev/null

	# An open file fails once the module has gone, so all is of one load.
	{
		echo stop >&3 && cat $STATUS >totals && cat $TOP >hot &&
			echo stop >&3
	} 3>/proc/nmiprof/control || return 0
	in_kernel=$(($(field kernel totals) + $(field modules totals)))
	check assert_eq "the hot list" "$(total 1 hot)" $in_kernel
	check assert_eq "histogram samples" "$(field samples totals)" \
		$((in_kernel + $(field user totals) + $(field lost totals)))
	did histogram-samples $in_kernel "$(field source totals)"
}

# A user's process in a cgroup of its own, which forks, runs and sleeps.
be_target() {
	mkdir -p /sys/fs/cgroup/target
	echo 0 >/sys/fs/cgroup/target/cgroup.procs
	exec as_user sh -c 'while :; do hot_loop 3000000; usleep 50000; done'
}

is_recording() {
	grep -q "^$1 [0-9]* running " /proc/nmiprof/recorders
}

# One that was refused has ended.
await_recording() {
	until is_recording "$1" || ! kill -0 "$1" || [ -e over ]; do
		sleep 0.2
	done
}

# recorder WHO KIND SEED OPTION...: records $target, and ends in some way
recorder() {
	who=$1 kind=$2 RANDOM=$3
	shift 3
	pick "-p $target --descendants" "-t $target" '-u user' '-G /target' -a \
		"-C $((RANDOM % smp))"
	[ "$who" = roots ] || pick "-p $target --descendants" "-p $target" "-t $target"
	# shellcheck disable=SC2086 # several words
	set -- opctl record $picked "$@" -o -
	[ "$who" = roots ] || set -- as_user "$@"
	"$@" >"$kind.gz" &
	pid=$!

	pick early KILL KILL STOP TERM TERM TERM TERM
	# A short run must not wait for chance.
	has_done "$who-recorders-killed" || picked=KILL
	has_done "$kind-samples" || picked=TERM
	[ "$picked" = early ] || await_recording $pid
	nap 2
	did recorders-at-once $(($(grep -c ' running ' /proc/nmiprof/recorders) >= 3))
	if [ "$picked" = TERM ]; then
		kill -TERM $pid
		wait $pid || return 0
		opctl report --tsv -i "$kind.gz" >"$kind.rows" 2>"$kind.said" ||
			check assert_grep 'no samples' "$kind.said"
		check assert_no_grep 'ends at|not finished|damaged' "$kind.said"
		did "$kind-samples" "$(total 1 "$kind.rows")"
		return
	fi
	[ "$picked" != STOP ] || { kill -STOP $pid && nap 2; }
	is_recording $pid && did "$who-recorders-killed"
	kill -KILL $pid
	wait $pid
}

act_recorders() {
	[ -e /proc/nmiprof/stream ] || return 0
	be_target &
	target=$!
	pick_sampling
	pick "$event" "$event" page-faults sched:sched_switch
	event=$picked
	has_done flat-samples || source=auto event=cycles hz=100
	recorder roots flat $RANDOM --source "$source" -e "$event" -F "$hz" &
	recorders=$!
	pick -g -g '--call-graph=fp -T'
	# shellcheck disable=SC2086 # several words
	recorder roots stack $RANDOM -F 100 $picked &
	recorders="$recorders $!"
	recorder roots wall $RANDOM -F 20 --wall &
	recorders="$recorders $!"
	pick -q -g --wall
	recorder users user $RANDOM -F 100 "$picked" &
	recorders="$recorders $!"

	# The target may die under them.
	[ $((RANDOM % 4)) -gt 0 ] || ! has_done user-samples || { nap 4 && kill -KILL $target; }
	# shellcheck disable=SC2086 # several numbers
	wait $recorders
	kill -KILL $target
	wait
}

# It stalls, and is then killed.
act_reader() {
	cd /dev/oprofile || return 0
	pick buffer stream
	echo $((RANDOM % 2 * 16)) >backtrace_depth
	echo 512 >cpu_buffer_size
	echo 4096 >buffer_size
	echo 1024 >buffer_watershed
	if command exec 3<"$picked" && echo 1 >enable; then
		nap 2
		did bytes-read "$(killed_after 1 bytes-read dd bs=64k count=1 <&3 | wc -c)" "$picked"
		cat cookies files/* >/dev/null
		echo 1 >dump
		echo 0 >enable
		timeout -s KILL 1 cat <&3 >/dev/null
		# Until the file is closed, samples may still wait in the rings.
		exec 3<&-
		cat status >"$OLDPWD/session"
	fi
	exec 3<&-
	cd "$OLDPWD" || return 0
	nap 3
	grep -qx 'owner none' session || return 0
	check assert_eq "recorded samples" "$(field samples session)" \
		$(($(field stored session) + $(field lost session)))
	did read-samples "$(field stored session)"
	rm session
}

act_counter() {
	pick instructions cycles:u 'instructions cycles branches' task-clock
	# The open file keeps the module until the counts are read.
	{
		echo "$picked" >&3 && nap && cat /proc/nmiprof/perfctr/info &&
			grep -v tsc /proc/nmiprof/perfctr/cpus >counts
	} 3>/proc/nmiprof/perfctr/control || return 0
	did machine-counts "$(total 3 counts)"
	pick stop resume reset unlink unlink
	echo "$picked" >/proc/nmiprof/perfctr/ops
	killed_after $((1 + RANDOM % 3)) command-faults \
		opctl count --tsv -e page-faults sleep 1 >counts
	did command-faults "$(total 1 counts)"
	echo unlink >/proc/nmiprof/perfctr/ops
}

act_storm() {
	pick instructions:u 'cycles branches' 'context-switches page-faults'
	# shellcheck disable=SC2016 # for the inner shell
	sh -c 'echo "$1" >/proc/$$/perfctr/control || exit
		for _ in 1 2 3 4 5 6 7 8; do
			(/bin/true & : & wait) &
			echo "$1" >/proc/$!/task/$!/perfctr/control
			ls /proc/$!/ /dev/oprofile/perfctr/$!/
			kill -KILL $!
		done
		wait
		grep "^tsc [1-9]" /proc/$$/perfctr/state' sh "$picked" && did storms
	perfctr_user processes 5 && did processes-counted 5
	nap
}

act_holder() {
	pick /proc/profile $TOP $STATUS /proc/nmiprof/control /dev/oprofile/status \
		/proc/nmiprof/perfctr/state /proc/1/perfctr/info /proc/1/perfctr
	{ did held-files && nap 4 && cat; } <"$picked"
}

act_competitor() {
	echo $((RANDOM % 3 / 2)) >/proc/sys/kernel/nmi_watchdog
	nap 3
	pick 'stat' 'record -F 100 -o /dev/null -B -N --synth=no --no-bpf-event'
	# Beside the others, perf record takes minutes to start on the debug kernel.
	has_done perf-runs || picked=stat
	# shellcheck disable=SC2086 # several words
	perf $picked -a -e cycles sleep 1 && did perf-runs
	nap 4
}

act_visitor() {
	insmod /kload.ko && echo 50 >/sys/module/kload/parameters/shares
	rmmod kload && did other-modules
	nap 2
}

act_sleeper() {
	sleep $((life + RANDOM % life))
	suspend_to_ram && did suspends
}

# perform ACTOR SEED
perform() {
	set +e
	RANDOM=$2
	until [ -e over ]; do
		if [ "$1" = loader ] || [ ! -e unloading ]; then
			"act_$1"
		fi
		sleep 0.2
	done >/dev/null 2>&1
}

undone() {
	awk -v all="$WORK" '{ done[$1] } END {
		for (n = split(all, works); n; n--)
			if (!(works[n] in done))
				printf "%s ", works[n]
	}' "$worked"
}

show_work() {
	awk '{ work = $1 " " $3; times[work]++; count[work] += $2 } END {
		for (work in times)
			printf "%-32s %14.0f in %d turns\n", work, count[work], times[work]
	}' "$worked" | sort
}

# torture SECONDS SEED LIFE: the module stays loaded for about LIFE seconds
torture() {
	echo "for $1 seconds, from the seed $2"
	seed=$2 life=$3 worked=$PWD/worked violations=$PWD/violations
	: >"$worked"
	: >violations
	for actor in $ACTORS; do
		seed=$((seed + 1))
		perform "$actor" "$seed" &
	done
	sleep "$1"
	# On a slow host it takes longer to have done everything.
	patience=${TORTURE_PATIENCE:-120}
	while left=$(undone) && [ -n "$left" ] && [ $((patience -= 1)) -ge 0 ]; do
		echo "<4>harness: waiting for $left" >/dev/kmsg
		sleep 4
	done
	: >over
	wait

	show_work
	[ ! -s violations ] || fail "$(cat violations)"
	assert_eq "never done" "$(undone)" ''
}

# The first scan only marks what the second reports, once it is old enough.
assert_no_leak() {
	kmemleak=/sys/kernel/debug/kmemleak
	[ -e $kmemleak ] || mount -t debugfs nodev /sys/kernel/debug
	umount /dev/oprofile 2>/dev/null || true
	[ ! -e /proc/nmiprof ] || wait_for rmmod nmiprof
	sleep 6
	echo scan >$kmemleak
	echo scan >$kmemleak
	cat $kmemleak >leaks
	echo clear >$kmemleak
	[ ! -s leaks ] || fail "$(head -n 60 leaks)"
}
