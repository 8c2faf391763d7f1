# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# opctl record -g beside perf record --call-graph dwarf, on the host's own programs.
#
# A nanosecond is an instruction.  A sample's cost is the time for which the CPU is
# busy, beyond an unprofiled run and a recording of "true", over the samples.  Ours
# includes unwinding and naming.  perf's stacks are unwound later, on the host.
#
# perf writes 840 MB for the loop, hence the memory.
# machine: kernel=6.12 pmu=intel icount=0 memory=4096 append=nmi_watchdog=0 cases=test_steady_loop,test_python,test_compiler,test_sqlite,test_xz,test_node,test_slowdown,host_test_whole_stacks
# machine: kernel=6.12 pmu=intel icount=0 memory=2048 append=nmi_watchdog=0 smp=4 cases=test_build
# needs: perf make
# files: /usr/bin/python3 /usr/lib/python3.* /usr/bin/sqlite3 /usr/bin/xz
# files: /usr/bin/node /usr/share/nodejs/[acu]*
# files: /usr/bin/gcc /usr/bin/g++ /usr/bin/as /usr/lib/gcc/x86_64-linux-gnu/12/cc1
# files: /usr/lib/gcc/x86_64-linux-gnu/12/cc1plus /usr/lib/gcc/x86_64-linux-gnu/12/include
# files: /usr/include/*.h /usr/include/c++/12 /usr/include/x86_64-linux-gnu
# files: /usr/include/linux /usr/include/asm-generic /usr/include/elfutils /usr/include/libiberty
# files: tools/lib module/uapi test/qemu/guest/record.sh
# disk: 2G
# timeout: 7200

# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../qemu/guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

PERIOD=100000

busy_ns() {
	awk '/^now at/ { busy = $3 } /\.(idle|iowait)_sleeptime/ { busy -= $3 }
		END { printf "%.0f", busy }' /proc/timer_list
}

# work_of COMMAND...: prints the instructions that the machine runs meanwhile
work_of() {
	before=$(busy_ns)
	"$@" >/dev/null
	echo $(($(busy_ns) - before))
}

ours() {
	opctl record -q -g --source pmu -e cycles/$PERIOD "$@"
}

# Without -B it would read its whole file again.
theirs() {
	perf record -q -B -o perf.data --call-graph dwarf -e cycles -c $PERIOD "$@"
}

# added_by RECORDER COMMAND...
added_by() {
	"$1" true
	empty=$(work_of "$1" true)
	echo $(($(work_of "$@") - empty - bare))
}

# row WHAT OURS THEIRS [TARGET]
row() {
	printf '%s: %.1f, perf %.1f\n' "$1" "$2" "$3"
	[ -z "${4-}" ] || against_target "$1, to perf's" "$(calc "$2 / $3")" "$4"
}

# compare NAME COST-TARGET COMMAND...
compare() {
	name=$1 target=$2
	shift 2
	load
	head -c 1 /dev/urandom >/dev/null
	sleep 30 # Work left over from boot would land in the first run.
	bare=$(work_of "$@")

	our_work=$(added_by ours "$@")
	report
	our_samples=$(samples)
	their_work=$(added_by theirs "$@")
	their_samples=$(perf report -i perf.data --stats | awk '/SAMPLE events/ { print $3; exit }')

	echo "$name: $bare instructions; $our_samples samples, perf $their_samples"
	row "$name, instructions a sample" $((our_work / our_samples)) \
		$((their_work / their_samples)) "$target"
	row "$name, bytes a sample" "$(calc "$(wc -c <nmiprof.pb.gz) / $our_samples")" \
		"$(calc "$(wc -c <perf.data) / $their_samples")" 0.01
	[ "$name" != loop ] || return 0
	# A larger buffer costs perf more, but keeps it from losing mappings.
	theirs -m 32M "$@" >/dev/null
	# Guest time races ahead while it waits for the host's disk.
	echo 0 >/proc/sys/kernel/hung_task_timeout_secs
	mv nmiprof.pb.gz "/disk/$name.pb.gz"
	mv perf.data "/disk/$name.perf"
	sync
}

test_steady_loop() {
	compare loop 0.20 comings loop 100000000
}

test_python() {
	export PYTHONHASHSEED=0
	python3 -c 'import json, re' # compiles them
	compare python3 0.50 python3 -c 'import json, re
rows = [{"id": i, "name": f"user{i}", "tags": ["a", "b", str(i)]} for i in range(2000)]
for _ in range(40):
	text = json.dumps(rows)
	sorted(json.loads(text), key=lambda row: re.sub(r"\d", "x", row["name"]))'
}

test_compiler() {
	cat >source.cc <<-EOF
		#include <algorithm>
		#include <map>
		#include <string>
		#include <vector>
		std::map<std::string, int> rank(std::vector<std::string> words)
		{
			std::map<std::string, int> ranks;
			std::sort(words.begin(), words.end());
			for (const auto &word : words)
				ranks.emplace(word, ranks.size());
			return ranks;
		}
	EOF
	compare g++ 0.50 g++ -O2 -c source.cc
}

test_sqlite() {
	compare sqlite3 '' sqlite3 :memory: 'create table t as with recursive c(x) as
		(select 1 union all select x + 1 from c limit 60000) select hex(x * 7919 % 65521) b from c;
		create index i on t(b)'
}

test_xz() {
	seq 100000 >numbers
	compare xz '' xz -T2 --block-size=150k -c numbers
}

test_node() {
	compare node '' node --perf-basic-prof -e 'const f = n => n < 2 ? n : f(n - 1) + f(n - 2);
		for (let i = 0; i < 600; i++) JSON.stringify(Array(3000).fill(f(24)).sort())'
}

# write_makefile PART...: it compiles these folders of tools/lib
write_makefile() {
	echo "PARTS = $*" >Makefile
	cat >>Makefile <<-'EOF'
		VPATH = $(wildcard /src/tools/lib/*/)
		CC = gcc
		CFLAGS = -O2 -g -D_GNU_SOURCE -I/src/tools -I/src/module
		all: $(notdir $(patsubst %.c,%.o,$(wildcard $(PARTS:%=/src/tools/lib/%/*.c))))
	EOF
}

# slowdown WHO RECORDER...: of a build, with the whole machine sampled at 1,000 Hz
slowdown() {
	who=$1
	shift
	echo "build under $who: $(calc "100 * $("$@" -q -a -F 1000 -o recording stopwatch make -sB) / $bare - 100")% slower"
}

test_slowdown() {
	load
	write_makefile profile
	head -c 1 /dev/urandom >/dev/null
	sleep 30 # Work left over from boot would land in the first run.
	make -s idle.o
	bare=$(stopwatch make -sB)
	echo "the build takes $bare instructions"
	slowdown 'opctl, whole stacks' opctl record -g
	slowdown 'opctl, frame pointers' opctl record --call-graph fp
	slowdown 'perf, dwarf' perf record --call-graph dwarf
	slowdown 'perf, frame pointers' perf record -g
}

# 1,000 samples a second on each of four CPUs, which share 10^9 instructions in it.
test_build() {
	load
	write_makefile base profile stream unwind
	# shellcheck disable=SC2016 # for the inner shell
	opctl record -q -a -g sh -ec 'make -s -j4
		for pid in $PPID $(pidof opctl-worker); do grep VmHWM /proc/$pid/status; done >peaks'
	opctl report | sed '/^$/q' | tee heading
	cat peaks
	against_target "build, peak MB of the recorder and its workers" \
		"$(awk '{ kb += $2 } END { print kb * 1.024 / 1000 }' peaks)" 100
	report
	against_target "build, samples lost in buffers of $(samples)" \
		"$(awk '/^Lost:.*(buffer was full|fell behind)/ { n += $2 } END { print n + 0 }' heading)" 0
}

host_test_whole_stacks() {
	for recording in "$DISK"/*.pb.gz; do
		name=$(basename "$recording" .pb.gz)
		list-stacks "$recording" >ours
		perf script -f -i "$DISK/$name.perf" --no-inline -F ip,dso >theirs
		# shellcheck disable=SC2046 # four figures
		set -- $(awk -f "$SRC/test/bench/stacks-beside-perf.awk" ours theirs)
		echo "$name: $1% whole, perf $2%; $3 call sites have 1% or more"
		opctl report -i "$recording" | sed -n '/^Stacks/,/^$/p'
		against_target "$name, percent whole" "$1" least 99
		against_target "$name, points from perf's inclusive shares" "$4" 3
	done
}
