/* A line on standard error that shows how a search stands, on terminals only. */
#ifndef BJX_CLI_PROGRESS_H
#define BJX_CLI_PROGRESS_H

/* Redraws the line, at most ten times a second. */
void bjx_show_progress(double seconds, double total, double bound);

/* Erases the line, if it was drawn. */
void bjx_end_progress(void);

#endif
