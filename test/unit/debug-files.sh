# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# DWARF that is compressed, shared or on a server.

. "$SRC/test/unit/support/symbols.sh"

test_zstd_is_read_or_named() {
	build_hotline
	objcopy --compress-debug-sections=zstd hotline || skip "objcopy has no zstd"
	record_hotline
	opctl report --sort line --tsv -e cpu-clock >out 2>err
	assert_no_grep 'build with -g' err
	if ! grep -q hotline.c: out; then
		assert_grep 'compressed with zstd' err
		assert_fails 'compressed with zstd' opctl annotate -s hot
		sh -c "$(sed -n "s/.*'\(objcopy .*\)' unpacks.*/\1/p" err)"
		opctl report --sort line --tsv -e cpu-clock >out 2>err
	fi
	assert_grep "hotline.c:$(line_of HOT)" out
}

test_damaged_dwarf_is_not_taken_for_none() {
	build_hotline
	printf '\20\0\0\0\77\0 and then nonsense' >junk
	objcopy --update-section .debug_info=junk hotline
	record_hotline
	assert_fails 'cannot read the DWARF in .*hotline: .*version' opctl annotate -s hot
}

test_shared_file_of_dwz_under_a_sysroot() {
	need dwz
	shared=/usr/lib/debug/.dwz/nmiprof-test.debug
	build_hotline -gdwarf-4
	cp hotline twin
	mkdir -p "root$PWD" "root${shared%/*}"
	dwz -m "root$shared" -M $shared hotline twin
	record_hotline
	mv hotline "root$PWD"
	opctl annotate --sysroot root hot >out 2>err
	assert_grep '\[wipe inlined at hotline.c' out
	assert_no_grep DWARF err

	rm "root$shared"
	opctl annotate --sysroot root hot >out 2>err
	assert_grep "part of its DWARF is in $shared" err

	cp twin "root$shared"
	opctl report --sysroot root --sort line --tsv -e cpu-clock >out 2>err
	assert_grep "hotline.c:$(line_of HOT)" out
}

test_shared_file_that_is_a_fifo() {
	need dwz
	build_hotline -gdwarf-4
	cp hotline twin
	dwz -m shared -M "$PWD/shared" hotline twin
	record_hotline
	rm shared
	mkfifo shared
	assert_fails 'part of its DWARF is in' timeout 20 opctl annotate -s hot
}

test_split_file_that_is_a_fifo() {
	build_hotline -gsplit-dwarf
	record_hotline
	for part in *.dwo; do
		rm "$part"
		mkfifo "$part"
	done
	timeout 20 opctl report --sort line --tsv -e cpu-clock >out
	assert_grep "hotline.c:$(line_of HOT)" out
}

test_instructions_with_no_dev() {
	build_hotline
	record_hotline
	unshare -rm true || skip "there are no user namespaces"
	unshare -rm sh -c 'mount -t tmpfs none /dev && opctl annotate -a hot' >out
	assert_grep '^> +700 .*rep stos' out
}

# The server listens on every interface, so it gets a network with only loopback.
test_debuginfod() {
	need debuginfod ip
	unshare -rn true || skip "there are no user namespaces"
	# shellcheck disable=SC2016 # for the inner shell
	unshare -rn sh -ec '. "$SRC/test/lib.sh"; . "$SRC/test/unit/debug-files.sh"; use_debuginfod'
}

is_served() {
	DEBUGINFOD_CACHE_PATH=$(mktemp -d -p "$PWD") debuginfod-find "$@" >/dev/null 2>&1
}

use_debuginfod() {
	mkdir served work
	cd served || exit
	build -g -Wl,--build-id
	objcopy --only-keep-debug prog prog.debug
	strip prog
	cp prog ../work
	cd ../work || exit

	ip link set lo up
	debuginfod -p 8002 -d :memory: -F ../served >log 2>&1 &
	# shellcheck disable=SC2064 # this very process
	trap "kill $!" EXIT
	export DEBUGINFOD_URLS=http://127.0.0.1:8002 DEBUGINFOD_CACHE_PATH="$PWD/cache" no_proxy=127.0.0.1
	wait_for is_served debuginfo ./prog
	wait_for is_served executable ./prog

	"$PWD/prog" | record name
	assert_eq refused "$(names --no-debuginfod)" "- -"
	[ ! -e cache ] || fail "the server was asked"
	assert_eq fetched "$(names)" "hidden shown"
	assert_grep 'fetching the debug file of .*/prog' err
	assert_eq cached "$(names)" "hidden shown"
	assert_no_grep fetching err

	# Only the server still sees the sources, and only it has the program.
	rm prog
	unshare -m sh -c 'mount -t tmpfs none ../served && opctl annotate hidden' >out 2>err
	assert_grep 'fetching the source file .*/prog.c' err
	assert_grep 'return n \* 3' out
	assert_no_grep 'newer|cannot' err

	export DEBUGINFOD_URLS=http://127.0.0.1:8003 DEBUGINFOD_CACHE_PATH="$PWD/empty"
	assert_eq "with the server down" "$(names)" "- -"
	assert_grep 'cannot fetch .*refused' err
}
