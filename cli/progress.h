/* A line on standard error that shows how a search stands, on terminals only. */
#ifndef BJX_CLI_PROGRESS_H
#define BJX_CLI_PROGRESS_H

/* Redraws the line, at most ten times a second. */
void bjx_show_progress(double seconds, double total, double bound);

/* The same, with any text. */
__attribute__((format(printf, 2, 3))) void bjx_show_line(double seconds, const char *format, ...);

/* Erases the line, if it was drawn. */
void bjx_end_progress(void);

#endif
