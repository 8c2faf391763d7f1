# SPDX-License-Identifier: GPL-2.0
# Reads a test file and prints a line for each job that test/run is to start:
# FILE|MACHINE|GUEST-CASES|HOST-CASES

function key_of(word) {
	sub(/=.*/, "", word)
	return word
}

function value_of(key, machine,    words, n, i) {
	n = split(machine, words, " ")
	for (i = 1; i <= n; i++)
		if (key_of(words[i]) == key)
			return substr(words[i], length(key) + 2)
	return ""
}

function has_word(text, word) {
	return index(" " text " ", " " word " ") > 0
}

# The machine, with the given words in place of its own for the same keys.
function replace(machine, given,    words, n, i, key, result) {
	n = split(machine, words, " ")
	for (i = 1; i <= n; i++) {
		key = key_of(words[i])
		if (key == "append" || !index(" " given, " " key "="))
			result = result " " words[i]
	}
	return result " " given
}

function is_selected(name) {
	if (only != "")
		return name == only || name == "test_" only || name == "host_test_" only
	return all || !(name in slow_case)
}

function print_job(machine,    words, n, i, listed, name, in_guest, on_host, whole) {
	n = split(wanted, words, " ")
	for (i = 1; i <= n; i++)
		if (!has_word(machine, words[i]))
			return
	listed = value_of("cases", machine)
	gsub(/,/, " ", listed)
	for (i = 1; i <= case_count; i++) {
		name = cases[i]
		if (listed != "" && !has_word(listed, name))
			continue
		if (host || name ~ /^host_/) {
			if (is_selected(name))
				on_host = on_host " " name
			continue
		}
		if (is_selected(name))
			in_guest = in_guest " " name
		if (all || !(name in slow_case))
			whole = whole " " name
	}
	# A host case looks at what the guest's cases have left.
	if (on_host != "" && in_guest == "")
		in_guest = whole
	if ((in_guest on_host) == "")
		return
	if (in_guest == "")
		machine = ""
	if (!printed[machine, on_host]++)
		print file "|" machine "|" substr(in_guest, 2) "|" substr(on_host, 2)
}

# Each combination of the lists in "rest", after the words in "machine".
function expand(machine, rest,    word, key, values, n, i) {
	sub(/^ +/, "", rest)
	if (rest == "")
		return print_job(substr(machine, 2))
	word = rest
	sub(/ .*/, "", word)
	rest = substr(rest, length(word) + 1)
	key = key_of(word)
	if (key == "append" || key == "cases" || key == word)
		return expand(machine " " word, rest)
	n = split(substr(word, length(key) + 2), values, ",")
	if (n == 0)
		return expand(machine, rest)
	for (i = 1; i <= n; i++)
		expand(machine " " key "=" values[i], rest)
}

function plan_machine(machine,    names, n, i, kernel, pmu) {
	n = split(value_of("cases", machine), names, ",")
	for (i = 1; i <= n; i++)
		if (!(names[i] in is_case))
			refuse("a machine line names " names[i] ", which is no case")
	if (has_word(machine, "slow") && !all)
		return
	machine = replace(machine, override)
	kernel = value_of("kernel", machine)
	pmu = value_of("pmu", machine)
	if (pmu == "")
		pmu = "none"
	if (accel == "kvm" && pmu == "mute")
		return
	if (accel == "kvm" && pmu != "none")
		pmu = "host"
	if (accel == "kvm")
		machine = replace(machine, "icount=")
	expand("", "kernel=" (kernel == "" ? "6.1,6.12" : kernel) " pmu=" pmu \
	       replace(machine, "kernel= pmu="))
}

function refuse(why) {
	print file ": " why >"/dev/stderr"
	exit 2
}

/^# machine:/ { machines[++machine_count] = substr($0, 11) }
/^# slow:/ { if (past_header) slow_next = 1; else slow_file = 1 }
!/^#/ { past_header = 1 }

/^(host_)?test_[A-Za-z0-9_]*\(\)/ {
	name = $0
	sub(/\(.*/, "", name)
	cases[++case_count] = name
	if (is_case[name]++)
		twice = name
	if (slow_next)
		slow_case[name] = 1
	slow_next = 0
}

END {
	if (!case_count)
		refuse("it has no case")
	if (twice != "")
		refuse("two cases are named " twice)
	if (slow_file && !all && !named)
		exit
	if (host)
		print_job("")
	else if (!machine_count)
		plan_machine("")
	for (m = 1; !host && m <= machine_count; m++)
		plan_machine(machines[m])
}
