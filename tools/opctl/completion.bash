# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Bash completion for opctl and readprof.  It asks the programs for their
# commands and options, so it cannot fall behind them.

# _nmiprof_offer PREFIX: offers the lines of standard input that start with it.
# compgen -W is no use here: it would expand names that come from a recording.
_nmiprof_offer() {
	local word

	while IFS= read -r word; do
		if [[ $word == "$1"* ]]; then
			printf -v word %q "$word"
			COMPREPLY+=("$word")
		fi
	done
}

# _nmiprof_options COMMAND...
_nmiprof_options() {
	"$@" --help 2>/dev/null |
		sed -En 's/^ +(-[[:alnum:]], )?(--[a-z][a-z-]*).*/\2/p'
	echo --help
}

# _nmiprof_column KEY N: column N of a report on the command line's recording
_nmiprof_column() {
	local i input=nmiprof.pb.gz

	for ((i = 2; i < COMP_CWORD - 1; i++)); do
		case ${COMP_WORDS[i]} in
		-i | --input) input=${COMP_WORDS[i + 1]} ;;
		esac
	done
	[[ -f $input ]] || return 0
	"${COMP_WORDS[0]}" report -i "$input" --tsv --inclusive --sort "$1" \
		2>/dev/null | cut -f "$2" | sed 's/\(.\)(.*/\1/' | sort -u
}

# _nmiprof_words WORD PREVIOUS: what may stand here, if it is not a file's name
_nmiprof_words() {
	local opctl=${COMP_WORDS[0]} command=${COMP_WORDS[1]}

	if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
		"$opctl" --help | sed -En 's/^  ([a-z]+)  .*/\1/p'
		return
	fi
	if [[ $1 == -* ]]; then
		_nmiprof_options "$opctl" "$command" | sort -u
		return
	fi
	case $command:$2 in
	export:--format | export:-f) printf '%s\n' pprof folded gmon ;;
	report:--sort | report:-s)
		printf '%s\n' symbol line address image exe comm pid tid cpu \
			cgroup container state time branch
		;;
	top:--sort | top:-s) printf '%s\n' symbol image comm pid tid cpu ;;
	selftest:--load) printf '%s\n' loop=1000 shares=2000 faults=5000 ;;
	top:--order) printf '%s\n' self total name ;;
	count:--sort | stat:--sort) printf '%s\n' pid tid comm cgroup cpu package ;;
	record:--call-graph | top:--call-graph) printf '%s\n' dwarf fp ;;
	record:-u | record:--uid | top:-u | top:--uid) compgen -u ;;
	record:-G | top:-G) find /sys/fs/cgroup -type d -printf '/%P\n' 2>/dev/null ;;
	record:--source | top:--source) printf '%s\n' auto pmu perf nmi timer ;;
	*:-e | *:--event) cut -d ' ' -f 1 /proc/nmiprof/events 2>/dev/null ;;
	*:--comm) _nmiprof_column comm 3 ;;
	report:--cgroup | flame:--cgroup | export:--cgroup | annotate:--cgroup | script:--cgroup)
		_nmiprof_column cgroup 3
		;;
	*:--container) _nmiprof_column container 3 ;;
	*:--state) printf '%s\n' running runnable blocked ;;
	*:--time | *:--time-quantum) ;;
	*:--image) _nmiprof_column image 3 ;;
	*:-p | *:--pid) (cd /proc && printf '%s\n' [0-9]*) ;;
	*:-[dimo] | *:--input | *:--output | *:--map | *:--vmlinux) ;;
	*:--sysroot | *:--source-dir) ;;
	annotate:* | *:--focus | *:--calle[re]s) _nmiprof_column symbol 4 ;;
	esac
}

_opctl() {
	COMPREPLY=()
	_nmiprof_offer "$2" < <(_nmiprof_words "$2" "$3")
}

_readprof() {
	COMPREPLY=()
	[[ $2 != -* ]] || _nmiprof_offer "$2" < <(_nmiprof_options "$1" | sort -u)
}

complete -o default -F _opctl opctl
complete -o default -F _readprof readprof
