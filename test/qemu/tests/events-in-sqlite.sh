# SPDX-License-Identifier: GPL-2.0
# Faults, precise samples and branches of Debian's sqlite3, beside perf.
#
# slow: each case runs a real program several times
# machine: pmu=lbr icount=0 append=nmi_watchdog=0 cases=test_faults,test_branches
# machine: pmu=ibs icount=0 append=nmi_watchdog=0 cases=test_precise_samples
# needs: perf sqlite3
# files: test/qemu/guest/record.sh
# shellcheck disable=SC2119 # the helpers take optional arguments
# shellcheck source=../guest/record.sh
. "$SRC/test/qemu/guest/record.sh"

QUERY='create table t as with recursive n(i) as
	(select 1 union all select i + 1 from n where i < 40000)
	select i, printf("%08x", i * 2654435761 % 4294967296) as s from n;
	create index by_s on t(s); select count(*) from t where s like "%ab%"'

perf_record() {
	perf record -q -B -N --no-bpf-event "$@" sqlite3 :memory: "$QUERY"
}

# overlap A B: in percent, of two files of "COUNT KEY"
overlap() {
	awk '{ side = FILENAME == ARGV[1]; n[side, $2] += $1; all[side] += $1; keys[$2] }
	END {
		for (key in keys) {
			a = n[0, key] / all[0]
			b = n[1, key] / all[1]
			sum += a < b ? a : b
		}
		print 100 * sum
	}' "$1" "$2"
}

assert_overlap() {
	echo "$1: $(overlap ours theirs)% as perf's"
	assert_between "$1" "$(overlap ours theirs)" 88 100
}

# perf prints addresses, and we offsets.  Their last three digits are the same.
in_pages() {
	sed 's/0x[0-9a-f]*\([0-9a-f]\{3\}\)/\1/g'
}

test_faults() {
	opctl record -g -e page-faults sqlite3 :memory: "$QUERY"
	opctl report --inclusive -n 8 | tee heading
	assert_grep '^Lost: +none' heading
	assert_grep '^Stacks: +(9[5-9]|100)\.[0-9]% whole' heading
	report
	perf_record -c 1 -e page-faults
	assert_near faults "$(samples)" "$(perf script -F ip | wc -l)" 15
}

test_branches() {
	opctl record -b -e branches:u/20011 sqlite3 :memory: "$QUERY"
	opctl report --sort branch -n 5
	report --sort branch
	perf_record -b -e branches:u -c 20011
	perf script -F brstack | tr -s ' ' '\n' | grep / >stacks
	for pair in 1:. 3:/M/; do
		awk -F '\t' -v column="${pair%:*}" '{ print $column, $5 "/" $8 }' rows | in_pages >ours
		grep "${pair#*:}" stacks | cut -d / -f 1,2 | sed 's/^/1 /' | in_pages >theirs
		assert_overlap "branches, by column ${pair%:*}"
	done
}

test_precise_samples() {
	opctl record -g -e cycles:p/50000 sqlite3 :memory: "$QUERY"
	opctl report --inclusive -n 8
	report
	awk -F '\t' '$4 ~ /^sqlite3/ { print $1, $4 }' rows >ours
	perf_record -a -e cycles:p -c 50000
	perf script -F ip,sym | awk '$2 ~ /^sqlite3/ { print 1, $2 }' >theirs
	assert_overlap functions
}
