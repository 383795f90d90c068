# SPDX-License-Identifier: GPL-2.0-only
# Copies a manual's source. A line "; include FILE" becomes that Markdown file
# in scdoc's syntax, so that a reference is written once. It knows headings,
# paragraphs, flat lists, `code`, links, fenced blocks and tables.

function marked_up(text,    result, character, label)
{
	while (match(text, /\[[^]]*\]\([^)]*\)/)) {
		label = substr(text, RSTART + 1)
		text = substr(text, 1, RSTART - 1) \
			substr(label, 1, index(label, "]") - 1) \
			substr(text, RSTART + RLENGTH)
	}
	for (result = ""; text != ""; text = substr(text, 2)) {
		character = substr(text, 1, 1)
		if (character == "`")
			character = "*"
		else if (character ~ /[\\*_]/)
			character = "\\" character
		result = result character
	}
	return result
}

# At the start of a line, these would begin a comment, a list or a table.
function print_text(prefix, text)
{
	print prefix (text ~ /^[-;#.|:[\]]/ ? "\\" : "") text
}

# A row becomes a term and its definition. Other cells keep their headings.
function print_row(line,    cells, count, i, text)
{
	count = split(substr(line, 3), cells, / *\| */) - 1
	if (!columns) {
		for (columns = 0; columns < count; columns++)
			heading[columns + 1] = cells[columns + 1]
		return
	}
	text = (heading[2] == "Meaning" ? "" : heading[2] ": ") cells[2]
	for (i = 3; i <= count; i++)
		text = text " (" heading[i] ": " cells[i] ")"
	print marked_up(cells[1])
	if (text != "")
		print_text("\t", marked_up(text))
	print ""
}

function convert(line)
{
	if (line !~ /^\|/)
		columns = 0
	if (line ~ /^```/) {
		fenced = !fenced
		print "```"
	} else if (fenced) {
		gsub(/\\/, "&&", line)
		print line
	} else if (line ~ /^(# |\|-)/) {
		return
	} else if (line ~ /^\|/) {
		print_row(line)
	} else if (line ~ /^(## |- |  )/) {
		print marked_up(line)
	} else {
		print_text("", marked_up(line))
	}
}

$1 == ";" && $2 == "include" {
	while ((status = getline line <(top "/" $3)) > 0)
		convert(line)
	if (status < 0) {
		print "cannot read " top "/" $3 >"/dev/stderr"
		exit 1
	}
	next
}

{ print }
