/* The commands, in the order of the help. The includer defines RTK_COMMAND. */

/* Running a program */
RTK_COMMAND(record)
RTK_COMMAND(replay)
RTK_COMMAND(verify)
RTK_COMMAND(soak)
RTK_COMMAND(remote)
RTK_COMMAND(describe)

/* Comparing */
RTK_COMMAND(diff)
RTK_COMMAND(tui)

/* Finding the cause */
RTK_COMMAND(bisect)
RTK_COMMAND(hunt)
RTK_COMMAND(minimize)
RTK_COMMAND(pinned)

/* Looking at a log */
RTK_COMMAND(info)
RTK_COMMAND(show)

/* Players' logs */
RTK_COMMAND(repair)
RTK_COMMAND(report)
RTK_COMMAND(triage)

/* Text dumps */
RTK_COMMAND(import)
RTK_COMMAND(export)

/* About retick itself */
RTK_COMMAND(help)
RTK_COMMAND(completion)
