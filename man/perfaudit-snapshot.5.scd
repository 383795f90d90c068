perfaudit-snapshot(5)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

perfaudit-snapshot - the state of the kernel's perf subsystem, as JSON Lines

# SYNOPSIS

_/sys/kernel/debug/perfaudit/snapshot_

*perfaudit snapshot* [_FILE_]

# DESCRIPTION

; include docs/format.md

# EXAMPLES

Count the events of each kind:

```
jq -r 'select(.record == "event").kind' FILE | sort | uniq -c
```

Check that a file is whole:

```
tail -n 1 FILE | jq -e '.record == "end"'
```

# SEE ALSO

*perfaudit*(8), *perfaudit-diff*(1), *jq*(1)
