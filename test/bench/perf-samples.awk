# SPDX-License-Identifier: GPL-2.0
# Turns "perf script" output into input for make-recording, with a flush for each
# second of CPU time, as the recorder would have on a host with nothing else to
# do.  User addresses are left for our own symbolizer.

function hex(text,	value, i) {
	if (text in known)
		return known[text]
	for (i = text ~ /^0x/ ? 3 : 1; i <= length(text); i++)
		value = 16 * value + index("123456789abcdef", substr(text, i, 1))
	return known[text] = value
}

# In a stack perf gives file offsets, and elsewhere addresses.
function frame(address, symbol, image, is_offset,	at, owner) {
	image = substr(image, 2, length(image) - 2)
	if (address ~ /^ffffffff/ && split(symbol, part, "+") == 2) {
		at = hex(substr(address, 10))
		return sprintf(" [kernel]|%x|%s|%x", at, part[1], at - hex(part[2]))
	}
	if (image !~ /^(\/|\[vdso)/)
		return ""
	if (is_offset)
		return " " image "|" address
	for (owner = pid; owner && !((owner, image) in bias);)
		owner = parent[owner]
	return sprintf(" %s|%x", image, hex(address) - bias[owner, image])
}

function finish() {
	if (task != "")
		print "sample 0 1" (frames != "" ? frames : " [anon]|0")
	frames = ""
}

BEGIN {
	print "event cpu-clock", period, 0
	print "cgroup /user.slice"
}

/PERF_RECORD_MMAP2/ {
	split($7, part, /[[(]/)
	if (!((($6 + 0), "") in program))
		program[$6 + 0, ""] = $NF
	bias[$6 + 0, $NF] = hex(part[2]) - hex($9)
}

/PERF_RECORD_COMM exec/ {
	delete program[$2 + 0, ""]
}

/PERF_RECORD_FORK/ {
	split($5, part, /[(:)]+/)
	if (part[2] != part[4]) {
		parent[part[2]] = part[4]
		program[part[2], ""] = program[part[4], ""]
	}
}

/PERF_RECORD/ || !NF {
	next
}

# A stack ends at its first frame that is in no mapping.
/^\t/ {
	next_frame = ended ? "" : frame($1, $2, $NF, 1)
	ended = next_frame == ""
	frames = frames next_frame
	next
}

{
	finish()
	if (taken++ % (1e9 / period) == 0)
		printf "name\ntally duration_ns %d000000000\nflush\n", seconds++
	# The recorder writes a little after each second.
	if ((now = int((taken * period + 1e7) / 25e7)) != quarter || taken == 1)
		printf "time %.0f\n", (quarter = now) * 25e7
	split($2, part, "/")
	pid = part[1]
	exe = (pid, "") in program ? program[pid, ""] : "-"
	line = "task " pid " " part[2] " " substr($3, 2) + 0 " " $1 " " exe
	if (line != task)
		print task = line
	ended = 0
	if (NF > 4)
		frames = frame($5, $6, $NF, 0)
}

END {
	finish()
	print "name"
}
