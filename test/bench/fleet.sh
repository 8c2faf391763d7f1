# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# shellcheck disable=SC2086,SC2119,SC2154 # the helpers set variables, to numbers
# What opctl push costs at 19 Hz with whole stacks, in a guest with one CPU.
#
# slow: it emulates an hour
# machine: kernel=6.12 icount=4 cases=test_an_hour
# machine: kernel=6.12 icount=0 cases=test_busy_machine
# needs: mock-pyroscope
# files: build/libexec test/unit/support/fleet.sh
# timeout: 7200

# shellcheck source=../unit/support/fleet.sh
. "$SRC/test/unit/support/fleet.sh"

start_push() {
	prepare_guest
	start_mock
	mkdir -p /sys/fs/cgroup/mock
	echo "$mock" >/sys/fs/cgroup/mock/cgroup.procs
	in_cgroup push opctl push --to "http://127.0.0.1:$port" --spool spool "$@" 2>log &
	push=$!
	wait_for grep -q recording log
}

finish() {
	stop $push
	cat log
	assert_eq "sent, lost and dropped" "$(sum spool/queue/counts)" "$(sum mock/stacks)"
	assert_eq sent "$(count_of sent)" "$(sum mock/stacks)"
}

# cpu_ns CGROUP
cpu_ns() {
	echo $(($(field usage_usec "/sys/fs/cgroup/$1/cpu.stat") * 1000))
}

# Of all of push's processes, in KiB.
own_memory() {
	sed 's|.*|/proc/&/status|' /sys/fs/cgroup/push/cgroup.procs | xargs cat |
		awk '$1 == "RssAnon:" { sum += $2 } END { print sum }'
}

uptime_seconds() {
	read -r now _ </proc/uptime
	now=${now%.*}
}

# A load of fixed work is timed, so the module's part counts too.  It lasts an interval.
test_busy_machine() {
	set -- comings exec 950 comings loop 20000
	echo 0 >/proc/sys/kernel/randomize_va_space
	head -c 1 /dev/urandom >/dev/null
	sleep 30 # Work left over from boot would land in the first run.
	comings exec 10 comings loop 20000
	bare=$(stopwatch "$@")

	start_push --interval 3
	comings exec 200 comings loop 20000
	sleep 4
	mocks=$(cpu_ns mock)
	extra=$(($(stopwatch "$@") - bare - $(cpu_ns mock) + mocks))
	echo "$((bare / 1000000)) ms of load took $((extra / 1000)) us more"
	finish
	against_target "push, % of a busy CPU" "$(calc "100 * $extra / $bare")" 0.5
	awk '{ samples += $6; packed += $7; plain += $8 } END {
		printf "%d samples: %.0f bytes each, or %.0f unpacked\n", samples,
			packed / samples, plain / samples
	}' mock/profiles
}

# Each job is a new file, run in a new cgroup, and both are gone a moment later.
run_job() {
	cp /usr/local/bin/comings "job$1"
	(in_cgroup "jobs.slice/run-$1.scope" "./job$1" burn 60)
	rm "job$1"
	rmdir "/sys/fs/cgroup/jobs.slice/run-$1.scope"
}

test_an_hour() {
	start_push
	uptime_seconds
	start=$now jobs=0
	for minute in $(seq 5 5 60); do
		while [ $((now - start)) -lt $((minute * 60)) ]; do
			run_job $((jobs += 1))
			sleep 5
			uptime_seconds
		done
		echo "minute $minute: $jobs jobs, $(own_memory) KiB" | tee -a memory
	done
	# An instruction takes 16 ns here.
	share=$(calc "100 * $(cpu_ns push) / 16 / ($now - $start) / 1000000000")
	finish
	assert_between "samples in jobs" "$(grep -c '^run job.*burn_briefly' mock/stacks)" \
		$((jobs / 2)) $((jobs * 2))
	against_target "push's processes over an hour, % of 1 GHz" "$share" 0.5
	against_target "push's most memory, to that of minute 10" "$(awk '
		NR == 2 { early = $5 } $5 > most { most = $5 } END { print most / early }' memory)" 1.2
}
