# SPDX-License-Identifier: GPL-2.0
# What opctl records, as perf and pprof see it.
# machine: kernel=6.12 pmu=intel icount=3 append=nmi_watchdog=0
# needs: perf
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

LOAD='thirds 800; comings calls 500'

test_perf_agrees() {
	# The load goes by time, of which copies of its 16 KiB stack would take some.
	opctl record --call-graph fp -e cycles/200000 -o /out/recording sh -c "$LOAD"
	report -i /out/recording
	perf record -q -B -N --no-bpf-event -e cycles -c 200000 sh -c "$LOAD"
	perf report --stdio -q --sort symbol | head -n 4 >top
	cat top
	head -n 6 rows
	assert_eq "rows from perf" "$(wc -l <top)" 4
	while read -r percent _ symbol _; do
		assert_near "$symbol" "$(share "$symbol")" "${percent%\%}" 3
	done <top
}

host_test_pprof_agrees() {
	command -v go >/dev/null || skip "go is not installed"
	report -i "$OUT/recording"
	go tool pprof -top -symbolize=none -sample_index=0 "$OUT/recording" >top
	cat top
	assert_grep "of $(samples) total" top
	head -n 4 rows | while read -r count _ _ symbol; do
		assert_grep "^ +$count +.* $symbol\$" top
	done
}
