# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC3028 # busybox has RANDOM
# Everything at once.  Each actor does one random thing a call, and any of its
# steps may be refused, since the others pull the module from under it.  What
# must hold is that the kernel reports nothing and that the samples add up.

# shellcheck source=histogram.sh
. "$SRC/test/qemu/guest/histogram.sh"

ACTORS='loader hotplug histogram recorder reader counter storm holder competitor
	visitor'

# pick WORD...: sets $picked.  A subshell would not advance the generator.
pick() {
	shift $((RANDOM % $#))
	picked=$1
}

nap() {
	sleep "$((RANDOM % ${1:-1})).$((RANDOM % 10))"
}

# note WHAT: something that worked, for the summary
note() {
	echo "$1" >>worked
}

# check COMMAND...: an assertion whose failure fails the run
check() {
	("$@") 2>>violations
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
	pick profile=off profile=6 'profile=8 timer=1' 'profile=off allow_users=1'
	# shellcheck disable=SC2086 # several parameters
	insmod /nmiprof.ko hz=100 $picked || insmod /nmiprof.ko profile=off
	mount_oprofilefs
	sleep $((life / 2 + RANDOM % life))
	: >unloading
	until rmmod nmiprof || [ ! -e /proc/nmiprof ]; do
		umount /dev/oprofile
		[ ! -e over ] || return 0
		sleep 0.1
	done
	rm unloading
	note unload
}

act_hotplug() {
	file=/sys/devices/system/cpu/cpu$((1 + RANDOM % (${smp?} - 1)))/online
	echo 0 >"$file" && nap && echo 1 >"$file" && note hotplug
	nap 2
}

act_histogram() {
	pick_sampling
	pick reset shift=5 shift=9 cpus=0 "cpus=0-$((smp - 1))" period=256 start
	control source="$source" event="$event" hz="$hz" "$picked" start ||
		return 0
	note "histogram on $(status source)"
	nap 2
	cat /proc/profile $TOP /proc/nmiprof/events >/dev/null

	# An open file fails once the module has gone, so all is of one load.
	{
		echo stop >&3 && cat $STATUS >totals && cat $TOP >hot &&
			echo stop >&3
	} 3>/proc/nmiprof/control || return 0
	check assert_eq "histogram samples" "$(awk '{ n += $1 } END { print n + 0 }' hot)" \
		$(($(field kernel totals) + $(field modules totals)))
	note "histogram added up"
}

act_recorder() {
	[ -e /dev/oprofile/stream ] || return 0
	pick_sampling
	pick '' -g
	# shellcheck disable=SC2086 # may be no word
	opctl record -a $picked --source "$source" -e "$event" -F "$hz" \
		-o recording sleep 1 || return 0
	opctl report --tsv -i recording 2>complaint ||
		check assert_grep 'no samples' complaint
	note "recording on $source"
	nap 2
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
		timeout -s KILL 1 cat <&3 >/dev/null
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
	rm session
	note "session added up"
}

act_counter() {
	pick instructions cycles:u 'instructions cycles branches' task-clock
	echo "$picked" >/proc/nmiprof/perfctr/control && note "machine counted"
	nap
	cat /proc/nmiprof/perfctr/cpus /proc/nmiprof/perfctr/info >/dev/null
	pick stop resume reset unlink unlink
	echo "$picked" >/proc/nmiprof/perfctr/ops
	timeout -s KILL $((1 + RANDOM % 3)) opctl count -e page-faults sleep 1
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
		cat /proc/$$/perfctr/state' sh "$picked" && note storm
	perfctr_user processes 5
	nap
}

act_holder() {
	pick /proc/profile $TOP $STATUS /proc/nmiprof/control /dev/oprofile/status \
		/proc/nmiprof/perfctr/state /proc/1/perfctr/info /proc/1/perfctr
	{ nap 4 && cat; } <"$picked"
}

act_competitor() {
	echo $((RANDOM % 3 / 2)) >/proc/sys/kernel/nmi_watchdog
	nap 3
	pick 'stat' 'record -F 100 -o /dev/null -B -N --synth=no --no-bpf-event'
	# shellcheck disable=SC2086 # several words
	perf $picked -a -e cycles sleep 1 && note perf
	nap 4
}

act_visitor() {
	insmod /kload.ko && echo 50 >/sys/module/kload/parameters/shares
	rmmod kload && note "other module"
	nap 2
}

act_sleeper() {
	sleep $((life + RANDOM % life))
	suspend_to_ram && note suspend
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

# torture SECONDS SEED LIFE: the module stays loaded for about LIFE seconds
torture() {
	echo "for $1 seconds, from the seed $2"
	seed=$2 life=$3
	: >worked
	: >violations
	for actor in $ACTORS; do
		seed=$((seed + 1))
		perform "$actor" "$seed" &
	done
	sleep "$1"
	# On a slow host it takes longer to have done each of these.
	for work in unload hotplug 'histogram added up' storm; do
		until grep -qx "$work" worked; do
			sleep 1
		done
	done
	: >over
	wait

	sort worked | uniq -c
	[ ! -s violations ] || fail "$(cat violations)"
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
