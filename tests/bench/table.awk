# SPDX-License-Identifier: GPL-2.0-only
# Turns the benchmark's "NAME VALUE" lines into a table. Exits 1 on a miss.

function grouped(number,    text)
{
	text = sprintf("%.0f", number)
	while (match(text, /[0-9][0-9][0-9][0-9]($|,)/))
		text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
	return text
}

function millions(number)
{
	return grouped(number / 1e6) " million"
}

function row(what, ours, peer, target, met)
{
	printf "| %s | %s | %s | %s | %s |\n", what, ours, peer, target,
		target == "" ? "" : met ? "yes" : "NO"
	missed += target != "" && !met
}

function percent(costs, name, with)
{
	return 100 * (costs[name "." with] / costs[name ".none"] - 1)
}

function added(costs, name, with)
{
	return sprintf("%+d (%+.1f%%)",
		costs[name "." with] - costs[name ".none"],
		percent(costs, name, with))
}

function peer_added(costs, name)
{
	if (name ".bpftrace" in costs)
		return "bpftrace " added(costs, name, "bpftrace")
}

# The target is 0.55 of bpftrace's cost, as last published unless it was run.
function operation(name, what, limit)
{
	if (!(name ".none" in value))
		return
	if (limit && name ".bpftrace" in value)
		limit = 0.55 * percent(value, name, "bpftrace")
	row("added to " what " (" grouped(value[name ".none"]) ")",
		added(value, name, "perfaudit"), peer_added(value, name),
		limit ? sprintf("%.1f%%", limit) : "nothing",
		percent(value, name, "perfaudit") <= (limit ? limit : 0.1))
	if (limit)
		row("the same by the mean (" grouped(mean[name ".none"]) ")",
			added(mean, name, "perfaudit"), peer_added(mean, name))
}

# The target is an eighth of drgn's cost, as last published unless it was run.
function snapshot(events,    each, peer, limit)
{
	if (!("snapshot." events in value))
		return
	each = value["snapshot." events] / events
	limit = 14000
	if ("drgn.walk." events in value) {
		peer = "drgn " grouped(value["drgn.walk." events] / events)
		limit = value["drgn.walk." events] / events / 8
	}
	row("`snapshot` per event, at " grouped(events), grouped(each), peer,
		grouped(limit), each <= limit)
}

# The target is a quarter of drgn's cost, as last published unless it was run.
function check(    peer, limit)
{
	limit = 892e6
	if ("drgn.total.10000" in value) {
		peer = "drgn " millions(value["drgn.total.10000"])
		limit = value["drgn.total.10000"] / 4
	}
	row("`perfaudit check` of 10,000 events", millions(value["check"]), peer,
		millions(limit), value["check"] <= limit)
}

function latency(mode, what, target,    few, many)
{
	few = value["latency." mode ".1000"]
	many = value["latency." mode ".100000"]
	row(what ", at 1,000 and 100,000 events",
		grouped(few) " and " grouped(many), "", target,
		many <= 1.25 * few + 20000)
}

function memory(    idle, each)
{
	idle = value["memory.0"]
	each = (value["memory.100000"] - idle) / 100000
	row("kernel memory per live event", grouped(each) " bytes", "",
		"128 bytes", each < 128)
	row("kernel memory when idle", grouped(idle / 1000) " kB", "",
		"2,000 kB", idle < 2e6)
}

{
	value[$1] = $2
	mean[$1] = $3
}

END {
	print "| | perfaudit | Beside it | Target | Met |"
	print "|---|---|---|---|---|"
	operation("open", "open + close", 25.9)
	if ("open.armed" in value)
		row("added to open + close during `run --repeat`",
			added(value, "open", "armed"), "", "300%",
			percent(value, "open", "armed") <= 300)
	operation("thread", "a thread that inherits two events", 13.6)
	operation("sample", "a sampled page fault", 0)
	operation("switch", "two context switches", 0)
	snapshot(10000)
	snapshot(100000)
	if ("check" in value)
		check()
	if ("run" in value)
		row("`perfaudit run -- true`", millions(value["run"]), "",
			"100 million", value["run"] < 100e6)
	if ("latency.full.1000" in value) {
		latency("full", "longest with interrupts or preemption off",
			"the same")
		latency("voluntary", "longest without yielding")
	}
	if ("memory.0" in value)
		memory()
	if ("idle.128" in value)
		row("kernel memory when idle on 6.12, at 32 and 128 possible CPUs",
			grouped(value["idle.32"] / 1000) " and " \
			grouped(value["idle.128"] / 1000) " kB", "", "6,000 kB",
			value["idle.128"] < 6e6)
	if ("watch.2000" in value)
		row("a sample of `watch --pid` per event, at 2,000 and 20,000",
			grouped(value["watch.2000"] / 2000) " and " \
			grouped(value["watch.20000"] / 20000), "", "the same",
			value["watch.20000"] < 12.5 * value["watch.2000"])
	if ("load" in value) {
		row("loading, without the census", millions(value["load"]), "",
			"250 million", value["load"] < 250e6)
		row("the first read, with it", millions(value["census"]))
	}
	exit missed > 0
}
