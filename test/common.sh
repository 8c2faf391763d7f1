# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# Shared by the scripts that drive the tests on the host.  They set $SRC first.

BUILD=${BUILD:-$SRC/build}
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/nmiprof
PATH=$PATH:/usr/sbin:/sbin
export SRC BUILD CACHE

# A calling make's options and variables are not meant for the makes run here.
unset MAKEFLAGS MAKELEVEL MFLAGS

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

note() {
	echo "$*" >&2
}

is_debian() {
	grep -qsx ID=debian /etc/os-release
}

# packages GROUP...: those of test/packages, one a line
packages() {
	awk -v groups=" $* " '
		/^\[/ { gsub(/[][]/, " "); chosen = index(groups, $0); next }
		chosen && NF && !/^#/ { print $1 }' "$SRC/test/packages" | sort -u
}

# cached DIRECTORY COMMAND...: unless DIRECTORY exists, COMMAND fills the
# current directory, which then takes that name.  Safe against other runs and
# against interruption.
cached() (
	_cached=$1
	shift
	[ ! -d "$_cached" ] || exit 0
	mkdir -p "${_cached%/*}"
	exec 9>"$_cached.lock"
	flock 9
	[ ! -d "$_cached" ] || exit 0
	rm -rf "$_cached.part"
	mkdir "$_cached.part"
	cd "$_cached.part" || exit
	("$@") >&2 9>&-
	# Not "|| exit", which would turn "set -e" off inside the command.
	_status=$?
	[ "$_status" -eq 0 ] || exit "$_status"
	mv "$_cached.part" "$_cached"
)

# quietly COMMAND...: shows the command's output only if it fails
quietly() {
	_output=$("$@" 2>&1) || {
		printf '%s\n' "$_output" >&2
		return 1
	}
}

# header KEY FILE: the text of each "# KEY: text" line of a test file
header() {
	sed -n "s/^# $1: *//p" "$2"
}

# setting KEY MACHINE [DEFAULT]: the last value of KEY among KEY=VALUE words
setting() {
	_value=${3-}
	for _word in $2; do
		case $_word in "$1"=*) _value=${_word#*=} ;; esac
	done
	echo "$_value"
}

# report ok|FAIL|skip CASE [LOG]: counts and shows one result of the job $JOB
report() {
	_text=$(
		printf '%-4s  %s: %s' "$1" "$JOB" "$2"
		if [ "$1" = skip ]; then
			printf ' (%s)' "$(tail -n 1 "$3")"
		elif [ "$1" = FAIL ] && [ $# -gt 2 ]; then
			echo
			tail -n 60 "$3" | sed 's/^/      | /'
		elif [ -n "$VERBOSE" ] && [ $# -gt 2 ]; then
			echo
			cat "$3"
		fi
	)
	printf '%s\n' "$_text"
	echo "$1 $JOB: $2" >>"$RESULTS"
	[ $# -lt 3 ] || grep -aE '^target (met|missed): ' "$3" >>"$RESULTS" || true
}

# verdict EXIT-STATUS
verdict() {
	case $1 in
	0) echo ok ;;
	77) echo skip ;;
	*) echo FAIL ;;
	esac
}
