# SPDX-License-Identifier: GPL-2.0-only
# Usage: awk -f docs/keys.awk schema/*.def docs/format.md
# Prints the page with each table that begins "| Key of `KIND` |" made anew from
# the schema. Fails if a kind has no such table.

# Splits MACRO(word, word, "text") into word[1...] and text.
function split_line(    words)
{
	words = text = $0
	sub(/^[A-Z]*\(/, "", words)
	sub(/(, ".*")?\)$/, "", words)
	split(words, word, ", ")
	sub(/^[^"]*"/, "", text)
	sub(/"\)$/, "", text)
}

function print_table(kind,    i, key)
{
	print "| Key of `" kind "` | Meaning | Type | Written |"
	print "|---|---|---|---|"
	for (i = 1; i <= nr_keys[kind]; i++) {
		key = kind SUBSEP i
		print "| `" name[key] "` | " help[key] " | " types[type[key]] \
			" | " presences[presence[key]] " |"
	}
	printed[kind]
}

BEGIN {
	types["INT"] = types["INT64"] = "number"
	types["TEXT"] = types["COMM"] = "text"
	types["FLAG"] = "boolean"
}

FILENAME ~ /\.def$/ {
	split_line()
	if (/^PRESENCE\(/)
		presences[word[1]] = text
	if (/^WORDS\(/)
		set = "ENUM(" word[1] ")"
	if (/^WORD\(/)
		types[set] = types[set] (types[set] ? ", `" : "`") text "`"
	if (/^KEY\(/) {
		key = word[1] SUBSEP (++nr_keys[word[1]])
		name[key] = word[2]
		type[key] = word[3]
		presence[key] = word[4]
		help[key] = text
	}
	next
}

/^\| Key of `/ {
	split($0, word, "`")
	print_table(word[2])
	replacing = 1
}

!/^\|/ { replacing = 0 }
!replacing { print }

END {
	for (kind in nr_keys) {
		if (!(kind in printed)) {
			print FILENAME ": add a line \"| Key of `" kind "` |\"" >"/dev/stderr"
			exit 1
		}
	}
}
