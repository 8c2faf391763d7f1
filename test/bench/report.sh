# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The size of a recording, and the time and memory of a report, beside perf's.
#
# perf samples a mixed load on the host, and those very samples go through our
# symbolizer and writer.  A guest would flatter us: the emulator interrupts only
# between blocks of instructions, so it yields far fewer distinct addresses.
# timeout: 3600

SAMPLES=${SAMPLES:-1000000}
PERIOD=50000

# take_samples [-g]
take_samples() {
	for program in perf zstd time; do
		env "$program" --version >/dev/null 2>&1 || skip "$program is not installed"
	done
	perf record -q -e cpu-clock -o probe true || skip "perf may not sample here"

	# Compiles, packs and sums until its children have had $1 seconds of CPU.
	cat >load <<-'EOF'
		while :; do
			for file in "$SRC"/tools/lib/*/*.c; do
				cc -O2 -g -D_GNU_SOURCE -I"$SRC/tools" -iquote "$SRC/module" \
					-I"$BUILD/gen" -c -o object "$file"
				tar -cf - -C "$SRC" tools module test/unit | gzip | sha256sum >sum
				read -r _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ user system _ </proc/$$/stat
				[ $((user + system)) -lt $(($1 * 100)) ] || exit 0
			done
		done
	EOF
	perf record -q "$@" -N -m 1024 -e cpu-clock -c $PERIOD --sample-cpu -o perf.data \
		sh load $((SAMPLES * PERIOD / 1000000000))
	perf script --show-mmap-events --show-task-events --no-demangle --no-inline \
		-F comm,pid,tid,cpu,time,ip,sym,symoff,dso |
		awk -v period=$PERIOD -f "$SRC/test/bench/perf-samples.awk" >samples
	make-recording <samples >nmiprof.pb.gz
}

# The medians of three runs of a command: seconds of CPU time, and peak KiB.
measure() {
	for _ in 1 2 3; do
		env time -f '%U %S %M' -o usage "$@" >table 2>messages
		awk '{ print $1 + $2, $3 }' usage
	done >runs
	for column in 1 2; do
		cut -d ' ' -f $column runs | sort -n | sed -n 2p
	done | paste -s -d ' '
}

# row WHAT OURS PERFS TARGET
row() {
	printf '%-28s opctl %8.2f  perf %8.2f\n' "$1" "$2" "$3"
	against_target "$kind: $1, to perf's" "$(calc "$2 / $3")" "$4"
}

# compare KIND OPCTL-OPTION...
compare() {
	kind=$1
	shift
	count=$(opctl report --tsv | awk '{ sum += $1 } END { print sum }')
	assert_eq "samples that both files hold" "$count" "$(perf script -F tid -G | wc -l)"
	ours=$(measure opctl report "$@")
	theirs=$(measure perf report --stdio)
	size=$(calc "$(wc -c <nmiprof.pb.gz) / $count")

	echo "$count samples at $(opctl report --tsv --inclusive -s address 2>/dev/null | wc -l) addresses"
	row "bytes a sample" "$size" "$(calc "$(wc -c <perf.data) / $count")" 0.10
	row "the same, after zstd -1" "$size" "$(calc "$(zstd -1 <perf.data | wc -c) / $count")" 1
	row "report, seconds of CPU" "${ours% *}" "${theirs% *}" 0.05
	row "report, peak MiB" "$(calc "${ours#* } / 1024")" "$(calc "${theirs#* } / 1024")" 0.25
}

host_test_flat() {
	take_samples
	compare flat
}

host_test_with_stacks() {
	take_samples -g
	compare 'with stacks' --inclusive
}

# made_up_profile SCALE: for each unit, 100,000 samples that all differ, with
# stacks, in 10,000 functions and 1,000 processes
made_up_profile() {
	awk -v scale="$1" 'function frame(f) {
			return sprintf(" /lib%d=01|%x|function_%d|%x", f % (10 * scale),
				f * 256 + int(rand() * 8), f, f * 256)
		}
		BEGIN {
			print "event cycles 100000 0"
			for (i = 0; i < 100000 * scale; i++) {
				if (i % 100 == 0)
					print "task", i / 100, i / 100, i % 7, "task" i / 100, "/program"
				f = int(rand() * 10000 * scale)
				print "sample 0 1" frame(f) frame(int(f / 10)) frame(int(f / 100))
				if (i % 10000 == 9999)
					print "flush"
			}
		}' >"spec$1"
}

# instructions SCRIPT SCALE
instructions() {
	valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts \
		--trace-children=yes sh -c "exec $1" "$2" >table 2>messages
	field summary: counts
}

# growth WHAT SCRIPT: its costs when $0 is 20, over those when it is 2
growth() {
	for scale in 2 20; do
		echo "$(measure sh -c "$2" $scale) $(instructions "$2" $scale)"
	done | paste -s >costs
	awk -v what="$1" '{
		printf "%-20s instructions x%.1f  time x%.1f (%.2f s)  memory x%.1f (%d MiB)\n",
			what, $6 / $3, $4 / $1, $4, $5 / $2, $5 / 1024
	}' costs
	for cost in 1:time 2:memory 3:instructions; do
		against_target "ten times the job: $1, growth in ${cost#*:}" \
			"$(awk -v i="${cost%:*}" '{ print $(i + 3) / $i }' costs)" 12
	done
}

# shellcheck disable=SC2016 # for the inner shells
host_test_ten_times_the_job() {
	command -v valgrind >/dev/null || skip "valgrind is not installed"
	made_up_profile 2
	made_up_profile 20
	growth writing 'make-recording <spec$0 >recording$0'
	growth report 'opctl report -i recording$0'
	growth 'report --sort pid' 'opctl report --sort pid -i recording$0'
	growth 'report --inclusive' 'opctl report --inclusive -i recording$0'
	growth flame 'opctl flame -i recording$0'
	growth diff 'opctl diff recording$0 recording$0'
	assert_eq samples "$(opctl report -i recording20 --tsv |
		awk '{ n += $1 } END { print n }')" 2000000
}
