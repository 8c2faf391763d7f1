# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The time and memory of report --sort line, beside addr2line's on the same
# addresses.  Both must give the same lines.
# timeout: 3600

# cost RUNS COMMAND: the seconds of CPU time for one run, and the peak KiB
cost() {
	env time -f '%U %S %M' -o usage sh -ec "for _ in \$(seq $1); do $2; done" 2>messages
	awk -v runs="$1" '{ print ($1 + $2) / runs, $3 }' usage
}

# compare WHAT RUNS FILE OPCTL-OPTION: the file "addresses" has those recorded
compare() {
	ours=$(cost "$2" "opctl report --sort line --tsv $4 >table")
	theirs=$(cost "$2" "addr2line -s -e $3 <addresses >answers")
	echo "$1: $(wc -l <addresses) addresses; opctl $ours, addr2line $theirs (seconds, KiB)"
	against_target "$1: seconds, to addr2line's" "$(calc "${ours% *} / ${theirs% *}")" 1
	against_target "$1: memory, to addr2line's" "$(calc "${ours#* } / ${theirs#* }")" 1

	# addr2line has faults of its own with DWARF 5's files, so go by numbers.
	sed -n 's/^[^ ]*:\([1-9][0-9]*\).*/\1/p' answers | sort >wanted
	awk '$4 ~ /:/ { sub(/.*:/, "", $4); for (i = 0; i < $1; i++) print $4 }' table | sort >got
	assert_between "percent of lines that agree" \
		"$(calc "100 * $(comm -12 wanted got | wc -l) / $(wc -l <wanted)")" 99 100
}

host_test_one_huge_unit() {
	awk 'BEGIN {
		for (i = 0; i < 20000; i++)
			printf "int f%d(int n)\n{\n\treturn n * %d;\n}\n", i, i
		print "int main(void) { return 0; }"
	}' >unit.c
	cc -g -fpie -pie -o unit unit.c
	nm unit | awk '$3 ~ /^f[0-9]/ && NR % 4 == 0 { sub(/^0*/, "", $1); print $1 }' >addresses
	{
		echo event cycles 1000 0
		sed "s#^#sample 0 1 $PWD/unit|#" addresses
		echo name
	} | make-recording >nmiprof.pb.gz
	compare "20,000 functions in one unit" 50 unit ''
}

host_test_vmlinux() {
	vmlinux=$("$SRC/test/qemu/kernel" 6.12-cloud debug)/debug/vmlinux
	nm -n "$vmlinux" | sed -n '/ _stext$/,/ _etext$/p' >symbols
	cut -d ' ' -f 1 symbols | uniq >all
	awk -v all="$(wc -l <all)" 'int(NR * 20000 / all) > taken { print; taken++ }' all >addresses
	stext=$(awk '{ print substr($1, 9); exit }' symbols)
	{
		echo event cycles 1000 0
		while read -r address; do
			printf 'sample 0 1 [kernel]|%x\n' $((0x${address#????????} - 0x$stext))
		done <addresses
	} | make-recording >nmiprof.pb.gz
	compare vmlinux 1 "$vmlinux" "--vmlinux $vmlinux"
}
