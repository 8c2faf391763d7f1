# SPDX-License-Identifier: GPL-2.0
# Reads the output of list-stacks, and then that of "perf script -F ip,dso" for
# another run of the same program.  Prints the percentage of whole stacks in each,
# how many call sites were compared, and the worst disagreement in points.
#
# One of perf's stacks is whole if it gets to where one of ours begins.  A site's
# true inclusive share is at least perf's, and at most that plus the share of
# perf's cut stacks that lack it.

function add(who, count, is_whole, sites, nr,	i, seen) {
	total[who] += count
	whole[who] += is_whole * count
	# The first is no call.
	for (i = 2; i <= nr; i++) {
		if (seen[sites[i]]++)
			continue
		known[sites[i]]
		under[who, sites[i]] += count
		cut_under[who, sites[i]] += !is_whole * count
	}
}

function end_perf_stack() {
	if (in_stack)
		add("perf", 1, reached, frames, depth)
	in_stack = reached = depth = 0
}

function percent(who, count) {
	return 100 * count / total[who]
}

NR == FNR {
	for (i = 3; i <= NF; i++)
		frames[i - 2] = $i
	add("ours", $1, $2 == "whole", frames, NF - 2)
	if ($2 == "whole")
		outermost[$NF]
	next
}

!NF {
	end_perf_stack()
	next
}

{
	in_stack = 1
	image = substr($2, 2, length($2) - 2)
	if (image ~ /^\// && image !~ /^\/(tmp\/perf-|\/anon)/) {
		frames[++depth] = image "|" $1
		reached += !reached && frames[depth] in outermost
	}
}

END {
	end_perf_stack()
	for (site in known) {
		ours = percent("ours", under["ours", site])
		least = percent("perf", under["perf", site])
		most = least + percent("perf", total["perf"] - whole["perf"] - cut_under["perf", site])
		if (ours < 1 && least < 1)
			continue
		compared++
		off = ours < least ? least - ours : ours - most
		if (off > worst)
			worst = off
	}
	printf "%.2f %.2f %d %.2f\n", percent("ours", whole["ours"]),
		percent("perf", whole["perf"]), compared, worst
}
