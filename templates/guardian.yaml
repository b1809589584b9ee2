# Memory Guardian's settings. All are optional; the values shown are the defaults or examples.

# limits:
#   file_lines: 300     # a longer note should be split
#   stale_days: 7       # an older session should be promoted

# zones: {yellow: 2000, orange: 3000, red: 5000}   # lines outside the archive

# paths:
#   exclude: [drafts]           # not memory
#   working_state: [plan.md]    # rewritten as routine, so losing text is only a warning

# rules:
#   orphan: off         # off, note, warning or error; `guardian explain` lists the rules
