# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The first release's tools, under that release's own tests, on today's module.
#
# slow: it builds the release's tools, and boots a guest for each case
# timeout: 3600

. "$SRC/test/common.sh"

RELEASE=5ec47d3c2b371c99dadf25d248d60ece73fee775

unpack_release() {
	git -C "$SRC" archive $RELEASE | tar -x || return
	cat >test/qemu/build-modules <<-'END'
		#!/bin/sh
		set -eu
		BUILD=$TODAYS_BUILD "$TODAYS_SRC/test/qemu/build-modules" "$1"
		mkdir -p "$BUILD/kernel/$1"
		find "$TODAYS_BUILD/kernel/$1" -name '*.ko' -exec cp -t "$BUILD/kernel/$1" {} +
	END
}

# passes TEST MACHINE-WORDS
passes() {
	git -C "$SRC" cat-file -e $RELEASE 2>/dev/null ||
		skip "this checkout lacks the git history of the release"
	tree=$BUILD/released
	cached "$tree" unpack_release
	emulator=$("$SRC/test/qemu/emulator")
	status=0
	env TODAYS_SRC="$SRC" TODAYS_BUILD="$BUILD" BUILD="$tree/build" \
		PMU_QEMU="$emulator" "$tree/test/run" -j 1 -m "$2" "$1" >log 2>&1 ||
		status=$?
	cat log
	assert_eq "exit status" $status 0
	assert_grep '^[1-9][0-9]* passed, 0 failed' log
}

test_histogram() {
	passes histogram kernel=6.12
}

test_oprofilefs() {
	passes oprofilefs kernel=6.12
}

test_record() {
	passes record 'kernel=6.12 pmu=intel'
}

test_count() {
	passes count 'kernel=6.12 pmu=intel'
}
