/* The commands, in the order of the help. The includer defines RTK_COMMAND. */

/* Running a program */

/* Comparing */
RTK_COMMAND(diff)

/* Finding the cause */

/* Looking at a log */

/* Text dumps */

/* About retick itself */
RTK_COMMAND(help)
RTK_COMMAND(completion)
