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

# What a peer costs; if it was not run, what docs/measurements.md says.
function peer(name, published)
{
	return name in value ? value[name] : published
}

# SHARE is of what bpftrace adds.
function operation(name, what, share, published,    base, limit)
{
	if (!(name ".none" in value))
		return
	base = value[name ".none"]
	limit = share * (peer(name ".bpftrace", base + published) - base)
	row("added to " what " (" grouped(base) ")",
		added(value, name, "perfaudit"), peer_added(value, name),
		share ? grouped(limit) : "nothing",
		value[name ".perfaudit"] - base <= limit)
	if (share)
		row("the same by the mean (" grouped(mean[name ".none"]) ")",
			added(mean, name, "perfaudit"), peer_added(mean, name))
}

function while_repeating(name, what, limit)
{
	if (name ".armed" in value)
		row("added by `--repeat` to " what " (" grouped(value[name ".none"]) ")",
			added(value, name, "armed"), "", grouped(limit),
			value[name ".armed"] - value[name ".none"] <= limit)
}

function snapshot(events, published,    each, drgn)
{
	if (!("snapshot." events in value))
		return
	each = value["snapshot." events] / events
	drgn = peer("drgn.walk." events, published * events) / events
	row("`snapshot` per event, at " grouped(events), grouped(each),
		"drgn " grouped(drgn), grouped(drgn / 8), each <= drgn / 8)
}

function check(published,    drgn)
{
	drgn = peer("drgn.total.10000", published)
	row("`perfaudit check` of 10,000 events", millions(value["check"]),
		"drgn " millions(drgn), millions(drgn * 0.26), value["check"] <= drgn * 0.26)
}

function seconds(microseconds)
{
	return sprintf("%.1f s", microseconds / 1e6)
}

function verdict(share, published,    kmemleak)
{
	kmemleak = peer("verdict.kmemleak", published)
	row("from the start of `run --repeat 3` to its verdict",
		seconds(value["verdict.perfaudit"]), "kmemleak " seconds(kmemleak),
		seconds(share * kmemleak), value["verdict.perfaudit"] <= share * kmemleak)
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
		"3,000 kB", idle < 3e6)
}

function each_cpu(kib)
{
	row("the same for each further possible CPU, on 6.12", grouped(kib) " KiB",
		"", "110 KiB", kib <= 110)
}

{
	value[$1] = $2
	mean[$1] = $3
}

END {
	print "| | perfaudit | Beside it | Target | Met |"
	print "|---|---|---|---|---|"
	operation("open", "open + close", 0.82, 3892)
	operation("thread", "a thread that inherits two events", 0.49, 11337)
	operation("sample", "a sampled page fault", 0)
	operation("switch", "two context switches", 0)
	while_repeating("open", "open + close", 175000)
	while_repeating("allocate", "another task's allocation and free", 800)
	snapshot(10000, 113497)
	snapshot(100000, 112839)
	if ("check" in value)
		check(3571e6)
	if ("verdict.perfaudit" in value)
		verdict(0.75, 8.8e6)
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
		each_cpu((value["idle.128"] - value["idle.32"]) / 96 / 1024)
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
