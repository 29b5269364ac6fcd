/* The subcommands, one file each. Each takes its own name as argv[0], and returns the exit status.
 */
#ifndef CMD_COMMANDS_H
#define CMD_COMMANDS_H

int cmd_survey(int argc, char **argv);
int cmd_read(int argc, char **argv);
int cmd_write(int argc, char **argv);
int cmd_mix(int argc, char **argv);
int cmd_wal(int argc, char **argv);
int cmd_sweep(int argc, char **argv);
int cmd_clock(int argc, char **argv);
int cmd_bench(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_trace(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_compare(int argc, char **argv);

#endif
